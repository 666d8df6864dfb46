import { setTimeout as sleep } from "node:timers/promises";
import { App, until } from "../support";
import { Estate } from "./estate";
import { pod } from "./pod";
import { isNamed, memory } from "./processes";
import { mebibytes, report, type Settings } from "./report";
import { nodeName, nodesFor } from "./traits";
import { act, appProcesses } from "./window";

const UPDATES_A_SECOND = 20;
const SECONDS_A_VIEW = 6;
/** Longer than subscriptions outlive their last view, and than the window waits to sweep WebKit's style cache. */
const QUIET = 35_000;
/** Growth counts from this minute, when every page has been loaded and compiled. */
const WARM = 10;

/** A page, and the control that is then pressed on it. */
type View = [route: string, control?: string];

/** One minute's views. */
function views(minute: number, pods: number): View[] {
  const { namespace, name } = pod((minute * 101) % pods).metadata;
  const somePod = `kind/Pod?kind=Pod&key=${namespace}/${name}`;
  return [
    ["overview"],
    [`kind/Node?kind=Node&key=${nodeName(minute % nodesFor(pods))}`],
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
const press = (app: App, text: string) =>
  until(text, () => act(app, { press: { selector: '[aria-label="Details"] button', text: `^${text}$` } }));

/** Rests on the table of pods, and reports the app's memory and the server's watches. */
async function rest(app: App, estate: Estate, minute: number) {
  await app.go("~/kind/Pod");
  await sleep(QUIET);
  const size = (name: RegExp) =>
    memory(
      appProcesses(app).filter((pid) => isNamed(pid, name)),
      "Anonymous",
    );
  const [webkit, rust] = [size(/WebKit/), size(/quarterdeck/)];
  const figure = `${mebibytes(webkit + rust)}, of which Rust ${mebibytes(rust)}; ${await estate.watches()} watches`;
  report(`The soak: minute ${minute}`, figure);
  return webkit + rust;
}

/** Churns pods while views open and close. */
export function soak({ soak: { pods, minutes } }: Settings) {
  return Estate.during(async (estate) => {
    await estate.fill(pods);
    const app = await App.launch({ lab: estate.lab });
    try {
      const sizes = new Map<number, number>();
      for (let minute = 1; minute <= minutes; minute++) {
        for (const [route, control] of views(minute, pods)) {
          await app.go(`~/${route}`);
          if (control) await press(app, control);
          await estate.churn(UPDATES_A_SECOND, AbortSignal.timeout(SECONDS_A_VIEW * 1000));
        }
        if (minute === 1 || minute % 5 === 0 || minute === minutes) sizes.set(minute, await rest(app, estate, minute));
      }
      const from = minutes > WARM ? WARM : 1;
      const growth = (sizes.get(minutes) ?? Number.NaN) - (sizes.get(from) ?? Number.NaN);
      const target = minutes >= 60 ? { text: "10 MiB", met: growth < 10 } : undefined;
      report(`The soak: growth from minute ${from} to ${minutes}`, mebibytes(growth), target);
    } finally {
      await app.stop();
    }
  });
}
