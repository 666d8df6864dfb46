import { beforeAll, expect, test } from "vitest";
import { Key, type Within } from "../support";
import { DIALOG, suiteApp, suiteLab } from "../support/suite";

// No container runs on the lab; tests/pods covers the streams themselves.
const DOCK: Within = ["region", "Dock"];

const lab = suiteLab({ controllerManager: false });
beforeAll(async () => {
  await lab.kubectl("run", "web", "--image=web:1", "--port=8080");
  await lab.kubectl("wait", "--for=condition=Ready", "pod/web", "--timeout=120s");
});
const app = suiteApp({ lab });
beforeAll(() => app.goToObject("Pod", "default/web"));

test("logs say why a simulated pod has none, and their tab closes by keyboard", async () => {
  await app.click("button", "Logs");
  await app.waitForText("On the lab's simulated nodes no container runs.", DOCK);
  await app.click("tab", "Logs of web on lab");
  await app.press(Key.Delete);
  await app.waitUntilGone(...DOCK);
});

test("a forward is refused in place, then listed until it is stopped", async () => {
  await app.click("button", "More actions");
  await app.click("menuitem", "Forward a port");
  await app.fill("Local port", "many");
  await app.click("button", "Forward");
  await app.waitForText('"many" is not a port', DIALOG);
  await app.screenshots("forward-dialog");
  await app.fill("Local port", "");
  await app.press(Key.Enter);
  await app.waitForText(/Pod default\/web:8080[\s\S]+Active/, DOCK);
  expect(await (await app.find("button", "Close this tab")).getAttribute("aria-disabled")).toBe("true");
  expect(await app.violations()).toEqual([]);

  await app.click("button", /^Stop 127\.0\.0\.1:/);
  await app.waitForText("No port is forwarded", DOCK);
});
