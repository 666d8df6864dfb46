import { describe, expect, test } from "vitest";
import { until } from "../support";
import { DIALOG, suiteApp, suiteLab } from "../support/suite";

const PLACEMENT = ["region", "Where it would run"];

describe("on the lab", () => {
  const lab = suiteLab();
  const app = suiteApp({ lab });

  test("the preview follows the form and the cluster, and the real scheduler bears it out", async () => {
    await app.go("~/kind/Deployment.apps");
    await app.click("button", "New");
    await app.fill("Name", "web");
    await app.fill("Image", "nginx:1.27");
    await app.fill("Replicas", "4");
    await app.waitForText("4 pods would run", PLACEMENT);

    await app.fill("CPU request", "5");
    await app.waitForText("1 of 4 pods would stay pending", PLACEMENT);
    await app.waitForText("needs 5 CPU, 2.8 free", PLACEMENT);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("placement-form");

    await lab.kubectl("cordon", "node-3");
    await app.waitForText("2 of 4 pods would stay pending", PLACEMENT);

    await app.click("button", "Review");
    await app.waitForText("2 of 4 pods would stay pending", DIALOG);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("placement-review");
    await app.click("button", "Apply", DIALOG);
    const pending = await until("the scheduler to place two pods and refuse two", async () => {
      const { items } = await lab.get("pods");
      const refused = items.filter(({ status }) => status.conditions?.[0]?.reason === "Unschedulable");
      return items.filter(({ spec }) => spec.nodeName).length === 2 && refused.length === 2 && refused[0].metadata.name;
    });
    await app.click("button", "Close", DIALOG);

    await app.go(`~/kind/Pod?kind=Pod&key=default/${pending}`);
    await app.waitForText("To run on node-3: uncordon node-3.", ["region", "Why it is pending"]);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("placement-pending");
  });
});

describe("in the Sample", () => {
  const app = suiteApp();

  test("a what-if shows what no longer fits, and what a new node mends", async () => {
    await app.go("/sample/what-if/nodes");
    await app.choose("Change", "Remove a node");
    await app.choose("Node", "gpu-b1");
    await app.click("button", "Add change");
    await app.find("row", /^ranker-.*Does not fit/s);
    expect(await app.violations()).toEqual([]);
    await app.screenshots("what-if-nodes");

    await app.click("button", /^Remove: /);
    await app.choose("Change", "Add a node");
    await app.choose("Like", "gpu-b1");
    await app.click("button", "Add change");
    await app.find("row", /^train-embeddings.*Starts.*new-1/s);
  });
});
