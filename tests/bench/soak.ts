import { setTimeout as sleep } from "node:timers/promises";
import { App, until } from "../support";
import { Estate } from "./estate";
import { nodeName, pod } from "./pod";
import { isNamed, memory } from "./processes";
import { appProcesses } from "./window";

const UPDATES_A_SECOND = 20;
const SECONDS_A_VIEW = 6;
/** Longer than subscriptions outlive their last view. */
const QUIET = 20_000;

/** A page, and the control that is then pressed on it. */
type View = [route: string, control?: string];

/** One minute's views. */
function views(minute: number, pods: number): View[] {
  const { namespace, name } = pod((minute * 101) % pods).metadata;
  const somePod = `kind/Pod?kind=Pod&key=${namespace}/${name}`;
  return [
    ["overview"],
    [`kind/Node?kind=Node&key=${nodeName(minute)}`],
    ["kind/Service"],
    [somePod],
    [somePod, "YAML"],
    [somePod, "Edit"],
    ["what-if"],
    ["history"],
    ["kind/Event"],
    ["kind/ConfigMap"],
  ];
}

/** From inside the page, as WebDriver would hold on to every element that it was handed. */
function press(app: App, control: string) {
  return until(control, () =>
    app.browser.execute((text) => {
      const buttons = [...document.querySelectorAll<HTMLElement>('[aria-label="Details"] button')];
      const button = buttons.find((each) => each.textContent === text);
      button?.dispatchEvent(new MouseEvent("mousedown", { bubbles: true }));
      button?.click();
      return button !== undefined;
    }, control),
  );
}

/** Churns pods while views open and close, and prints the app's memory and the server's watches as it goes. */
export async function soak(pods: number, minutes: number) {
  const estate = await Estate.start();
  await estate.fill(pods);
  const app = await App.launch({ lab: estate.lab });
  try {
    const connection = (await app.route()).split("/")[1];
    const size = (name: RegExp) => {
      const named = appProcesses(app).filter((pid) => isNamed(pid, name));
      return Math.round(memory(named, "Anonymous"));
    };
    const rest = async (minute: number) => {
      await app.go(`/${connection}/kind/Pod`);
      await sleep(QUIET);
      const sizes = `${size(/./)} MiB, of which WebKit ${size(/WebKit/)} and Rust ${size(/quarterdeck/)}`;
      console.log(`minute ${minute}: ${sizes}; ${await estate.watches()} watches`);
    };
    await rest(0);
    for (let minute = 1; minute <= minutes; minute++) {
      for (const [route, control] of views(minute, pods)) {
        await app.go(`/${connection}/${route}`);
        if (control) await press(app, control);
        await estate.churn(UPDATES_A_SECOND, SECONDS_A_VIEW);
      }
      if (minute === 1 || minute % 5 === 0 || minute === minutes) await rest(minute);
    }
  } finally {
    await app.stop();
    await estate.lab.stop();
  }
}
