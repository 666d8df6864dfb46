import { setTimeout as sleep } from "node:timers/promises";
import { App } from "../support";
import { Estate } from "./estate";
import { nodeName, pod } from "./pod";
import { memory } from "./processes";
import { appProcesses } from "./window";

const UPDATES_A_SECOND = 20;
const SECONDS_A_VIEW = 10;
/** Longer than subscriptions outlive their last view. */
const QUIET = 20_000;

/** Churns pods while views open and close, and prints the app's memory and the server's watches as it goes. */
export async function soak(pods: number, minutes: number) {
  const estate = await Estate.start();
  await estate.fill(pods);
  const app = await App.launch({ lab: estate.lab });
  try {
    const connection = (await app.route()).split("/")[1];
    const rest = async (when: string) => {
      await app.go(`/${connection}/kind/Pod`);
      await sleep(QUIET);
      console.log(
        `${when}: ${Math.round(memory(appProcesses(app), "Anonymous"))} MiB private, ${await estate.watches()} watches`,
      );
    };
    const views = (turn: number) => {
      const { namespace, name } = pod((turn * 101) % pods).metadata;
      return [
        "overview",
        `kind/Node?kind=Node&key=${nodeName(turn)}`,
        "kind/Service",
        `kind/Pod?kind=Pod&key=${namespace}/${name}`,
        "kind/Event",
        "kind/ConfigMap",
      ];
    };
    await rest("at the start");
    for (let minute = 1; minute <= minutes; minute++) {
      for (const view of views(minute)) {
        await app.go(`/${connection}/${view}`);
        await estate.churn(UPDATES_A_SECOND, SECONDS_A_VIEW);
      }
      if (minute % 10 === 0 || minute === minutes) await rest(`after ${minute} min`);
    }
  } finally {
    await app.stop();
    await estate.lab.stop();
  }
}
