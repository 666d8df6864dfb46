import { expect, test } from "vitest";
import { Key } from "../support";
import { confirmReview, DETAILS, DIALOG, suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab, keychain: true });

async function startNew(kind: string) {
  await app.go(`~/kind/${kind}`);
  await app.click("button", "New");
  await app.find("textbox", "YAML");
}

test("a pod goes from the form to running, follows kubectl, and is deleted", async () => {
  await startNew("Pod");
  await app.fill("Name", "from-form");
  await app.fill("Image", "nginx:1.27");
  await app.fill("Memory request", "512MB");
  await app.click("button", "Use 512Mi", ["complementary", "Checks"]);
  await app.waitForText("memory: 512Mi", ["textbox", "YAML"]);
  expect(await app.violations()).toEqual([]);
  await app.screenshots("editor-pod");

  await app.click("button", "Review");
  await app.waitForText("Would run on", DIALOG);
  await confirmReview(app);
  await app.click("button", "Close", DIALOG);
  await app.waitForText("Running", ["row", /from-form/]);
  const { spec } = await lab.get("pod", "from-form");
  expect(spec.nodeName).toMatch(/^node-/);
  expect(spec.containers).toMatchObject([{ image: "nginx:1.27", resources: { requests: { memory: "512Mi" } } }]);
  await app.waitForText(spec.nodeName, ["row", /from-form/]);

  await app.click("link", "from-form");
  await lab.kubectl("label", "pod", "from-form", "touched=by-kubectl");
  await app.waitForText("by-kubectl", DETAILS);

  await app.click("button", /^More/, DETAILS);
  await app.click("menuitem", /^Delete/);
  await app.waitForText(lab.context, DIALOG);
  await confirmReview(app, "Delete");
  await app.click("button", "Close", DIALOG);
  await app.waitUntilGone("row", /from-form/);
  expect(await lab.kubectl("get", "pod", "from-form", "--ignore-not-found")).toBe("");
});

test("a custom kind gets a form from the cluster's schema, and the server's refusal lands on its field", async () => {
  const size = {
    type: "integer",
    description: "How many cogs it has.",
    "x-kubernetes-validations": [{ rule: "self % 2 == 0", message: "cogs come in pairs" }],
  };
  const properties = {
    size,
    tier: { type: "string", enum: ["gold", "tin"] },
    tags: { type: "array", items: { type: "string" } },
  };
  const schema = {
    openAPIV3Schema: { type: "object", properties: { spec: { type: "object", required: ["size"], properties } } },
  };
  await lab.apply({
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: "gadgets.example.com" },
    spec: {
      group: "example.com",
      scope: "Namespaced",
      names: { kind: "Gadget", plural: "gadgets" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  await startNew("Gadget.example.com");
  await app.waitForText("How many cogs it has.");
  await app.fill("Name", "first");
  await app.fill("Size", "3");
  await app.choose("Tier", "gold");
  await app.click("button", "Add tag");
  await app.fill("tag 1", "on");
  await app.waitForText('- "on"', ["textbox", "YAML"]);

  await app.click("button", "Review");
  await app.waitForText("cogs come in pairs", DIALOG);
  await app.click("button", "Back to editing");
  await app.waitForText("cogs come in pairs", ["region", "Spec"]);
  expect(await (await app.find("field", "Size")).getAttribute("aria-invalid")).toBe("true");
  expect(await app.violations()).toEqual([]);
  await app.screenshots("editor-custom-kind");

  await app.fill("Size", "9007199254740994");
  await app.waitForNoText("cogs come in pairs");
  await app.click("button", "Review");
  await confirmReview(app);
  await app.click("button", "Close", DIALOG);
  await app.find("row", /first/);
  const stored = await lab.kubectl("get", "gadget", "first", "--output=jsonpath={.spec}");
  expect(stored).toBe('{"size":9007199254740994,"tags":["on"],"tier":"gold"}');
});

test("a killed app comes back with its draft, even while the cluster is down", async () => {
  await startNew("Secret");
  await app.fill("Name", "half-written");
  await app.click("button", "Add key");
  await app.fill("Key of key key", "word");
  await app.press(Key.Tab);
  await app.fill("key word", "open");
  await app.press(Key.Enter);
  await app.type("sesame");
  await app.click("button", "Show YAML");
  await app.waitForText(`word: ${btoa("open\nsesame")}`, ["textbox", "YAML"]);
  await app.waitForText("Draft saved");

  await lab.killApiServer();
  await app.relaunch();
  await app.click("link", /^Drafts/);
  await app.find("link", "Secret half-written");
  expect(await app.violations()).toEqual([]);
  await app.screenshots("drafts");
  await app.click("link", "Secret half-written");
  expect(await (await app.find("field", "key word")).getValue()).toBe("open\nsesame");
});
