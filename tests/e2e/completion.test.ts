import { expect, test } from "vitest";
import { Key } from "../support";
import { suiteApp } from "../support/suite";

const app = suiteApp();

test("the YAML view completes a field, then its value, from the schema", async () => {
  await app.go("/sample/kind/Service");
  await app.click("button", "New");
  await app.click("textbox", "YAML");
  await app.press(Key.Ctrl, "a");
  await app.type(["apiVersion: v1", "kind: Service", "spec:", "  sessionAff"].join(Key.Enter));
  await app.find("option", /^sessionAffinityConfig/);
  await app.waitForText("Used to maintain session affinity");
  await app.screenshots("completion");
  await app.click("option", /^sessionAffinity ?text/);
  await app.type("Cl");
  await app.click("option", "ClientIP");
  await app.waitForText("sessionAffinity: ClientIP", ["textbox", "YAML"]);
  expect(await app.violations()).toEqual([]);
});
