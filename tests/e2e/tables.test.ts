import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { suiteApp, suiteLab } from "../support/suite";

const lab = suiteLab();
const app = suiteApp({ lab });

test("a table says that a Secret is being deleted, and reads certificates only when asked", async () => {
  const certificate = readFileSync(new URL("../fixtures/expired-certificate.pem", import.meta.url), "utf8");
  await lab.apply({
    apiVersion: "v1",
    kind: "Secret",
    type: "kubernetes.io/tls",
    metadata: { name: "dock", finalizers: ["example.test/backup"] },
    stringData: { "tls.crt": certificate, "tls.key": "" },
  });
  await app.go("~/kind/Secret");
  await app.waitForText("Not read");
  await lab.run("delete secret dock --wait=false");
  await app.waitForText("Terminating");

  await app.click("button", "Read certificates");
  await app.waitForText("Expired 2021-06-30");
  await app.waitUntilGone("button", "Read certificates");
  await app.click("link", "dock");
  await app.waitForText("dock.test, 192.0.2.7");
  await app.waitForText("example.test/backup");
  expect(await app.violations()).toEqual([]);
});
