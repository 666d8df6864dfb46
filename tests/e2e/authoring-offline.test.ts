import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Key, until } from "../support";
import { DIALOG, suiteApp } from "../support/suite";

const app = suiteApp();

test("with no kubeconfig, the form writes a pod into the Sample", async () => {
  await app.go("/sample/kind/Pod");
  await app.click("button", "New");
  await app.fill("Name", "written-offline");
  await app.click("combobox", "Namespace");
  await app.click("option", /^shop/);
  await app.fill("Image", "nginx:1.27");
  await app.waitForText("image: nginx:1.27", ["textbox", "YAML"]);
  expect(await app.violations()).toEqual([]);
  await app.click("button", "Review");
  await app.waitForText("Would run on", DIALOG);
  await app.click("button", "Apply", DIALOG);
  await app.click("button", "Close", DIALOG);
  await app.fill("Search", "written-offline");
  await app.find("row", /written-offline/);

  const sample = join(app.home, "data/quarterdeck/sample");
  const [file] = readdirSync(sample, { recursive: true, encoding: "utf8" }).filter((it) =>
    it.includes("written-offline"),
  );
  expect(readFileSync(join(sample, file ?? ""), "utf8")).toMatch(/namespace: shop\n[\s\S]*image: nginx:1.27/);
});

test("the form and the YAML follow each other and share one undo", async () => {
  await app.go("/sample/kind/Deployment.apps");
  await app.click("button", "New");
  await app.fill("Replicas", "3");
  await app.waitForText("replicas: 3", ["textbox", "YAML"]);

  await app.click("textbox", "YAML");
  await app.press(Key.Ctrl, Key.Home);
  await app.type("kind: Again");
  await app.press(Key.Enter);
  await app.waitForText("The form is read-only");
  // How many steps the typing took depends on its pace.
  await until("undo in the YAML to reach the form's edit", async () => {
    await app.press(Key.Ctrl, "z");
    // Half undone, the text may be of another kind, whose form has no such field.
    const [replicas] = await app.findAll("field", "Replicas");
    return (await replicas?.getValue()) === "1";
  });
  await app.waitForNoText("Again");
  await app.click("button", "Redo edit");
  await app.waitForText("replicas: 3", ["textbox", "YAML"]);
});

test("text that a field cannot store stops the review", async () => {
  await app.go("/sample/kind/Deployment.apps");
  await app.click("button", "New");
  await app.fill("Replicas", "2x");
  await app.click("button", "Review");
  await app.waitForText("Correct it first");
  await app.waitForText("Enter a whole number.");
  expect(await (await app.find("field", "Replicas")).getValue()).toBe("2x");
  expect(await app.findAll("dialog")).toEqual([]);
});

test("pasted text gets a form for each of its documents", async () => {
  await app.go("/sample/drafts");
  await app.click("button", "From pasted text");
  await app.click("textbox", "YAML");
  await app.browser.execute(
    (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    `apiVersion: v1
kind: Namespace
metadata: {name: pasted}
---
apiVersion: v1
kind: ConfigMap
metadata: {name: settings, namespace: pasted}
imutable: true # for good
`,
  );
  await app.click("button", /Line 8/, ["complementary", "Checks"]);
  await until(
    "the form of the second document",
    async () => (await (await app.find("field", "Name")).getValue()) === "settings",
  );
  await app.click("button", /^(?!.*Line 8).*immutable/, ["complementary", "Checks"]);
  await app.waitForText("immutable: true # for good", ["textbox", "YAML"]);
  expect(await (await app.find("switch", "Immutable")).isSelected()).toBe(true);
  expect(await app.violations()).toEqual([]);

  await app.click("button", "More for this draft");
  await app.click("menuitem", "Discard draft");
  await app.click("button", "Discard", DIALOG);
  await app.click("link", /^Drafts/);
  await app.find("link", "New Deployment");
  await app.waitUntilGone("link", /pasted/);
});

test("a list is reordered in the form, and the keyboard follows the item", async () => {
  await app.go("/sample/kind/Service");
  await app.click("button", "New");
  await app.fill("Port", "80", ["group", "port 1"]);
  for (const [name, port] of [
    ["port 2", "443"],
    ["port 3", "8080"],
  ]) {
    await app.click("button", "Add port");
    await app.fill("Port", port, ["group", name]);
  }
  await app.waitForText(/port: 80\b.*port: 443.*port: 8080/s, ["textbox", "YAML"]);
  await app.click("button", "Move port 1 down");
  const focused = () => app.browser.execute(() => document.activeElement?.getAttribute("aria-label"));
  await until("the focus to follow", async () => (await focused()) === "Move port 2 down");
  await app.press(Key.Enter);
  await app.waitForText(/port: 443.*port: 8080.*port: 80\b/s, ["textbox", "YAML"]);
  await until("the focus to stay at the end", async () => (await focused()) === "Move port 3 down");
  await until(
    "the form to follow",
    async () => (await (await app.find("field", "Port", ["group", "port 3"])).getValue()) === "80",
  );
  expect(await app.violations()).toEqual([]);
  await app.screenshots("reordered");
});

test("a click counts even if leaving a field shows an error that moves the button", async () => {
  await app.go("/sample/kind/Deployment.apps");
  await app.click("button", "New");
  await app.waitForText("would run");
  await app.click("field", "Name");
  await app.click("button", "Add container");
  await app.find("button", "Move container 1 down");
  const name = await app.find("field", "Name");
  await until("the error to show", async () => (await name.getAttribute("aria-invalid")) === "true");
});
