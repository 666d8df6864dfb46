import { beforeAll, describe, expect, test } from "vitest";
import type { App } from "../support";
import { DIALOG, look, suiteApp, suiteLab } from "../support/suite";

const VERDICT = ["region", "Verdict"];
const CONSEQUENCES = ["list", "Consequences"];

const lab = suiteLab();
beforeAll(async () => {
  await lab.run("create deployment web --image=app:1");
  await lab.run(`create deployment web --image=app:1 -n ${lab.userNamespace}`);
});

async function reviewScale(app: App, key: string, replicas: string) {
  await app.goToObject("Deployment.apps", key);
  await app.click("button", "Scale");
  await app.fill("Replicas", replicas, DIALOG);
  await app.click("button", "Review", DIALOG);
}

describe("as an administrator", () => {
  const app = suiteApp({ lab });

  test("a harmless change is safe, and the buttons stay put from the first moment", async () => {
    await app.browser.execute(() => {
      window.places = [];
      new MutationObserver(() => {
        const buttons = [...document.querySelectorAll("[role=dialog] button")].slice(-3);
        if (buttons[0]?.textContent !== "Check again") return;
        window.places.push(JSON.stringify(buttons.map((own) => [own.offsetLeft, own.offsetTop, own.offsetWidth])));
      }).observe(document.body, { subtree: true, childList: true, attributes: true });
    });
    await reviewScale(app, "default/web", "2");
    await app.waitForText("Safe to apply", VERDICT);
    await look(app, "verdict-safe");
    expect(await app.text(DIALOG)).not.toContain("replicas: 2");
    await app.click("button", "Difference", DIALOG);
    await app.waitForText("replicas: 2", DIALOG);
    const places = await app.browser.execute(() => window.places);
    expect([places.length > 1, new Set(places).size]).toEqual([true, 1]);
    await app.click("button", "Cancel", DIALOG);
  });

  test("pods that would wait make it a change with consequences", async () => {
    await reviewScale(app, "default/web", "1000");
    await app.waitForText("Applies, with these consequences", VERDICT);
    await app.waitForText(/\d+ of 1000 pods would stay pending/, CONSEQUENCES);
    await look(app, "verdict-consequences");
    await app.click("button", "Cancel", DIALOG);
  });

  test("a refusal of the last of many steps is the first thing in sight", async () => {
    const names = Array.from({ length: 14 }, (_, at) => `sweep-${at + 10}`);
    await lab.apply(
      ...names.map((name) => ({ apiVersion: "v1", kind: "ConfigMap", metadata: { name } })),
      {
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: "ValidatingAdmissionPolicy",
        metadata: { name: "keep" },
        spec: {
          matchConstraints: {
            resourceRules: [
              { apiGroups: [""], apiVersions: ["v1"], operations: ["DELETE"], resources: ["configmaps"] },
            ],
          },
          validations: [{ expression: "oldObject.metadata.name != 'sweep-23'", message: "It must stay" }],
        },
      },
      {
        apiVersion: "admissionregistration.k8s.io/v1",
        kind: "ValidatingAdmissionPolicyBinding",
        metadata: { name: "keep" },
        spec: { policyName: "keep", validationActions: ["Deny"] },
      },
    );
    await expect
      .poll(() => lab.run("delete configmap sweep-23 --dry-run=server").catch(String), { timeout: 30_000 })
      .toContain("It must stay");
    await app.go("~/kind/ConfigMap");
    for (const name of names) await app.click("checkbox", new RegExp(name));
    await app.click("button", "Delete", ["toolbar", "Selected rows"]);
    await app.waitForText("Will be refused", VERDICT);
    expect(await app.text(CONSEQUENCES)).toMatch(/^Refused.*It must stay.*Delete ConfigMap sweep-23/s);
    expect(await (await app.find(...CONSEQUENCES)).isDisplayed({ withinViewport: true })).toBe(true);
    await look(app, "verdict-refused");
  });
});

describe("as a user of one namespace", () => {
  const app = suiteApp(() => ({ lab, args: ["--context", lab.userContext] }));

  test("the same harmless change is not green, since the nodes cannot be read", async () => {
    await reviewScale(app, `${lab.userNamespace}/web`, "2");
    await app.waitForText("not everything could be checked", VERDICT);
    await app.waitForText(/may not list nodes/, CONSEQUENCES);
    await look(app, "verdict-unchecked");
  });
});
