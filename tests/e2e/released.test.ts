// Each folder in tests/fixtures is what a release left in $XDG_DATA_HOME, with the test keychain that it used.
// Its servers are long gone, so only the Sample is opened.

import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { describe, expect, onTestFinished, test } from "vitest";
import { Key, ROOT, until } from "../support";
import { DIALOG, suiteApp } from "../support/suite";

describe("the data of release 0.1.0", () => {
  const app = suiteApp({ data: join(ROOT, "tests/fixtures/data-0.1.0"), keychain: true });

  test("opens at the last place, with its theme and order, and the Sample as it was edited", async () => {
    await app.waitForText(/\bweb\s+shop.*\/5/s, ["table", "Deployments"]);
    expect(await (await app.find("columnheader", /^Name$/)).getAttribute("aria-sort")).toBe("descending");
    expect(await app.browser.execute(() => document.documentElement.dataset.theme)).toBe("dark");
  });

  test("lists a connection of every sort, with its settings", async () => {
    await app.go("/");
    for (const name of ["production", "workshop", "carts", "federation", "manifests"])
      await app.find("button", `Settings of ${name}`);
    await app.click("button", "Settings of production");
    for (const guard of [/^Read-only/, /^Production/])
      expect(await (await app.find("switch", guard)).isSelected()).toBe(true);
    await app.press(Key.Escape);
  });

  test("has its plain draft and its sealed one", async () => {
    await app.go("/sample/drafts");
    await app.click("link", "Deployment web");
    expect(await (await app.find("field", "Image")).getValue()).toBe("nginx:1.29");
    await app.go("/sample/drafts");
    await app.click("link", "Secret half-written");
    expect(await (await app.find("field", "key word")).getValue()).toBe("kept-sealed");
  });

  test("can undo a plain change and a sealed one", async () => {
    await app.click("link", "History");
    for (const change of [/^Delete Secret login/, /^Scale/]) {
      await app.click("button", "Undo", ["listitem", change]);
      await app.click("button", "Apply", DIALOG);
      await app.waitForText("Saved", DIALOG);
      await app.click("button", "Close", DIALOG);
    }
    await app.go("/sample/kind/Secret");
    await app.find("link", "login");
  });
});

describe("the data of format 2", () => {
  const app = suiteApp({ data: join(ROOT, "tests/fixtures/data-format-2"), keychain: true });

  test("keeps its retention, and undoes a delete into the same file with the same bytes", async () => {
    await app.find("button", "Kept for ever");
    for (const change of [/^Delete Secret login/, /^Delete ConfigMap flags/]) {
      await app.click("button", "Undo", ["listitem", change]);
      await app.click("button", "Apply", DIALOG);
      await app.waitForText("Saved", DIALOG);
      await app.click("button", "Close", DIALOG);
    }
    const read = (file: string) => readFileSync(join(app.home, "data/quarterdeck/sample", file), "utf8");
    expect(read("base/flags.yaml")).toBe(read("overlay/flags.yaml").replaceAll("overlay", "base"));
    expect(read("shop/login.yaml")).toContain("stringData: {word: kept-sealed}");
  });

  test("has its draft, and its change to a cluster", async () => {
    await app.click("radio", "All connections");
    await app.find("listitem", /^Create ConfigMap made/);
    await app.click("link", /^Drafts/);
    await app.find("link", "ConfigMap half-written");
  });

  test("marks a new context for the cluster that was marked", async () => {
    const clusters = [{ name: "same", cluster: { server: "http://127.0.0.1:29281" } }];
    const contexts = [{ name: "renamed", context: { cluster: "same" } }];
    writeFileSync(join(app.home, "kubeconfig"), JSON.stringify({ clusters, contexts }));
    await app.relaunch();
    await app.go("/");
    await app.click("button", "Settings of renamed");
    for (const guard of [/^Read-only/, /^Production/])
      expect(await (await app.find("switch", guard)).isSelected()).toBe(true);
  });
});

describe("the data of format 2 with a sealed token", () => {
  const app = suiteApp({ data: join(ROOT, "tests/fixtures/data-sealed-token"), keychain: true });

  test("calls the connection's server, which it does only once the token is unsealed", async () => {
    let calls = 0;
    const server = createServer((socket) => {
      calls++;
      socket.destroy();
    });
    onTestFinished(() => void server.close());
    await once(server.listen(29282, "127.0.0.1"), "listening");
    await app.click("link", "by-token", ["navigation", "Connections"]);
    await until("a call", () => calls > 0);
    expect(await app.text()).not.toContain("cannot be read");
  });
});
