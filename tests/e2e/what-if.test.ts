import { expect, test } from "vitest";
import { until } from "../support";
import { apply, DIALOG, look, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab });

const OUTCOME = ["region", "Outcome"] satisfies [string, string];

async function suppose(change: string, fill: () => Promise<unknown> = async () => {}) {
  await app.choose("Change", change);
  await fill();
  await app.click("button", "Add change");
}

async function untilReady(replicas: number) {
  const isSettled = async () => {
    const { status } = await lab.get("deployment/web");
    return status.readyReplicas === replicas && status.updatedReplicas === replicas && status.replicas === replicas;
  };
  await until(`${replicas} ready pods`, isSettled);
}

test("a request and the replicas that then fit go to Review as one change, and all of them run", async () => {
  await lab.run("create deployment web --image=web:1");
  await untilReady(1);
  await app.go("~/what-if");
  await app.waitForText("Add a change to see", OUTCOME);
  await suppose("Change requests", () => app.fill("CPU", "3"));
  await suppose("How many more replicas fit?");
  await app.waitForText(/5 more replicas of default\/web fit, 6 in all\s+Limited by CPU on 3 nodes/, OUTCOME);
  await look(app, "what-if-replicas");

  await app.click("button", "Review this change");
  await apply(app, "Applied");
  await untilReady(6);
  await app.waitForText("Add a change to see", OUTCOME);
});

test("a lost zone is only supposed, and the nodes that would make up for it are counted", async () => {
  await suppose("Lose a zone", () => app.choose("Zone", "lab-a"));
  await app.find("row", /^web.*6\s+4\s+4\s+Fewer ready pods/s);
  await app.waitForText("Losing a zone is an accident and not a change");
  expect(await app.findAll("button", "Review this change")).toEqual([]);

  await suppose("How many nodes are needed?", () => app.choose("Like", "node-2"));
  await app.waitForText("1 node like node-2 would place all 2 pending pods", OUTCOME);
  await look(app, "what-if-zone");
});

test("ticked nodes are drained as one change, whose review names the pods with nowhere to go", async () => {
  await app.go("~/kind/Node");
  await app.click("checkbox", "Select node-1");
  await app.click("checkbox", "Select node-2");
  await app.click("button", "Drain", ["toolbar", "Selected rows"]);
  await app.waitForText("4 pods would not fit", DIALOG);
  await app.screenshot("drain");
  await app.click("button", "Review", DIALOG);
  await app.waitForText("4 pods would have nowhere to go", DIALOG);
  await app.screenshot("drain-review");
  await look(app, "what-if-drain-review");
});
