import { chmodSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { suiteApp, suiteLab } from "../support/suite";

const folder = mkdtempSync(join(tmpdir(), "quarterdeck-sign-in-"));
const file = (name: string) => join(folder, name);
const SIGNING_IN = ["region", /^Signing in with/] as const;

/** It asks for a code, and leaves behind a child that holds its standard error. */
const PLUGIN = `#!/bin/sh
cd "${folder}"
(while [ -e plugin ]; do sleep 1; done) >/dev/null &
echo "Open https://login.test/device and enter the code $CLOUD_PROFILE." >&2
until [ -e confirmed ]; do sleep 0.1; done
cat credential
`;

const lab = suiteLab({ nodes: 0, scheduler: false, controllerManager: false });
beforeAll(async () => {
  const config = JSON.parse(await lab.run("config view --raw --minify --flatten --output=json"));
  const { token } = config.users[0].user;
  config.users[0].user = { exec: { apiVersion: "client.authentication.k8s.io/v1", command: "plugin" } };
  writeFileSync(file("config"), JSON.stringify(config));
  writeFileSync(file("credential"), JSON.stringify({ status: { token } }));
  writeFileSync(file("plugin"), PLUGIN);
  const profile = `export KUBECONFIG="${file("config")}" PATH="${folder}:$PATH" CLOUD_PROFILE=ABCD-1234`;
  writeFileSync(file("shell"), `#!/bin/sh\n${profile}\neval "$4"\n`);
  for (const program of ["plugin", "shell"]) chmodSync(file(program), 0o755);
});
const app = suiteApp({ args: ["--context", "lab"], env: { SHELL: file("shell"), KUBECONFIG: "" } });
afterAll(() => rmSync(folder, { recursive: true }));

test("a device code is shown with the login shell's settings, can be cancelled, and then signs in", async () => {
  await app.waitForText("enter the code ABCD-1234", [...SIGNING_IN]);
  await app.find("button", "https://login.test/device");
  await app.screenshots("sign-in");
  expect(await app.violations()).toEqual([]);
  await app.click("button", "Cancel", [...SIGNING_IN]);
  await app.waitForText("The sign-in program plugin was cancelled.");

  await app.click("button", "Sign in again");
  await app.find(...SIGNING_IN);
  writeFileSync(file("confirmed"), "");
  await app.waitUntilGone(...SIGNING_IN);
  await app.find("heading", "Overview");
});
