import { execFile, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { Key, until, type Within } from "../support";
import { apply, DETAILS, DIALOG, forSuite, look, suiteApp, suiteLab } from "../support/suite";

const MAIN: Within = ["main"];
const PAGES: Within = ["navigation", "Pages"];
const GAPS: Within = ["region", "Connections that are missing"];

const arn = (name: string, region = "eu-west-1") => `arn:aws:eks:${region}:111122223333:cluster/${name}`;
const config = (namespace: string, name: string, data: object) => ({
  apiVersion: "v1",
  kind: "ConfigMap",
  metadata: { namespace, name },
  data,
});

const lab = suiteLab({ nodes: 0, scheduler: false, controllerManager: false });

/** Thirty contexts of the one lab, but for `billing`, whose token it refuses, and `edge`, which never answers. */
const estate = forSuite(async () => {
  const silent = createServer((socket) => socket.resume().on("error", () => {})).listen(0, "127.0.0.1");
  await once(silent, "listening");
  const { clusters, users } = JSON.parse(await lab.run("config view --raw --output=json"));
  const context = (name: string, cluster = "lab", user = "admin") => ({ name, context: { cluster, user } });
  const contexts = [
    context(arn("shop")),
    context(arn("shop", "us-east-1")),
    context(arn("billing"), "lab", "expired"),
    context(arn("edge"), "silent", ""),
    ...Array.from({ length: 26 }, (_, number) => context(arn(`team-${number + 10}`))),
  ];
  clusters.push({ name: "silent", cluster: { server: `http://127.0.0.1:${(silent.address() as AddressInfo).port}` } });
  users.push({ name: "expired", user: { token: "expired" } });
  const folder = mkdtempSync(join(tmpdir(), "estate-"));
  const file = join(folder, "config");
  writeFileSync(file, JSON.stringify({ clusters, users, contexts }));
  const stop = () => {
    silent.close();
    rmSync(folder, { recursive: true });
  };
  return { file, stop };
});

const app = suiteApp(() => ({ env: { KUBECONFIG: estate.file }, keyboardOnly: true }));

const rail = () =>
  app.browser.execute(() =>
    [...document.querySelectorAll<HTMLElement>("nav [data-initials]")].map(({ parentElement, dataset }) => ({
      name: parentElement?.ariaLabel,
      initials: dataset.initials,
    })),
  );

test("thirty contexts get short names, and are renamed, pinned, grouped and hidden", async () => {
  await app.resize(1280, 720);
  await app.find("link", "shop (us-east-1)");
  expect(new Set((await rail()).map(({ initials }) => initials)).size).toBe(31);

  await app.click("button", "Settings of shop (us-east-1)");
  await app.fill("Name", "shop-us");
  await app.click("switch", "Pinned");
  await look(app, "many-settings");
  await app.fill("Group", `Retail${Key.Enter}`);
  await app.waitForText(/Pinned\s+shop-us/);

  await app.click("checkbox", "Select shop");
  await app.click("checkbox", "Select billing");
  await app.click("checkbox", "Select edge");
  await app.click("button", "3 selected");
  await app.click("menuitem", "Group…");
  await app.fill("Group", `Retail${Key.Enter}`);
  await app.find("region", "Retail");

  await app.click("checkbox", "Select team-10");
  await app.click("button", "1 selected");
  await app.click("menuitem", "Hide");
  await app.find("button", "1 hidden connection");
  expect((await rail()).slice(0, 5).map(({ name }) => name)).toEqual(["shop-us", "shop", "billing", "edge", "team-11"]);
});

test("ticked connections give one list of problems, one table and one search, and name those that fail", async () => {
  await lab.run("create serviceaccount default");
  await lab.run("run web --image=nginx:1.27 --labels=team=payments");
  await lab.run('patch pod web --subresource=status -p {"status":{"phase":"Failed","podIP":"10.1.2.3"}}');
  await app.click("checkbox", "Select all in Retail");
  await app.click("checkbox", "Select shop-us");
  await look(app, "many-home");
  await app.click("link", "View together");
  await app.waitForText(/web\s+Pod in default on\s+shop-us[\s\S]*on\s+shop\s/, ["list", "Problems"]);
  await app.find("button", "Sign in again: billing", GAPS);
  await app.waitForText("edge", GAPS);
  await look(app, "many-attention");

  await app.click("link", "Table", PAGES);
  await app.waitForText(/Cluster[\s\S]*web\s+shop-us\s+default[\s\S]*web\s+shop\s+default/, ["table", "Pods"]);
  await app.waitForText("2+", MAIN);
  await look(app, "many-table");

  await app.click("link", "Search", PAGES);
  for (const [text, place] of [
    ["10.1.2.3", "IP: 10.1.2.3"],
    ["payments", "team: payments"],
    ["nginx", "Image: nginx:1.27"],
  ] as const) {
    await app.fill("Search", text, MAIN);
    await app.waitForText(new RegExp(`${place}[\\s\\S]*${place}`), ["table", "Matches"]);
  }
  await look(app, "many-search");
  await app.click("link", "web", MAIN);
  await app.waitForText("web", DETAILS);
  await app.waitForText("shop-us", PAGES);
});

test("an object and then its namespace are compared with another connection, and copied there", async () => {
  for (const name of ["staging", "live"]) await lab.run(`create namespace ${name}`);
  await lab.apply(
    config("staging", "theme", { colour: "green" }),
    config("staging", "banner", { text: "Sale" }),
    config("live", "theme", { colour: "blue", old: "yes" }),
  );
  await app.goToObject("ConfigMap", "staging/theme");
  await app.waitForText("colour", DETAILS);
  await app.press(Key.Ctrl, "k");
  await app.fill("Command palette", "Compare with");
  await app.click("option", "Compare with…");
  await app.choose("Other connection", "billing");
  await app.press(Key.ArrowUp);
  await app.fill("Namespace there", `live${Key.Enter}`);
  await app.waitForText(/1 object is out of sync[\s\S]*colour: blue[\s\S]*colour: green/);

  await app.click("button", "Compare the whole namespace");
  await app.click("button", "Compare");
  await app.waitForText(/banner\s+Only here/, ["list", "Objects"]);
  await app.click("checkbox", "Select all to copy");
  await look(app, "many-compare");
  await app.click("button", "Copy 2 to shop…");
  await app.find("dialog", /^Copy 2 objects from shop-us/);
  await apply(app, "Undo");
  await app.waitForText("The two sides match");
  const { items } = await lab.get("configmaps", "--namespace=live");
  expect(items.map(({ data }) => data)).toEqual([{ text: "Sale" }, { colour: "green" }]);
});

test("with no kubeconfig, the home page says where it looked", async () => {
  rmSync(estate.file);
  await app.go("/");
  await app.browser.execute(() => void dispatchEvent(new Event("focus")));
  await app.waitForText(new RegExp(`${estate.file}\\s+There is no such file`), ["region", /^No kubeconfig/]);
  await look(app, "many-none");
  await app.click("button", "Add connection");
  await app.click("menuitem", "Kubeconfig file or folder…");
  await app.find("button", "Add a folder of kubeconfigs…", DIALOG);
});

// The file is chosen in a native dialog, which WebDriver cannot reach.
test.skipIf(spawnSync("xdotool", ["version"]).error)("a kubeconfig is added, and removed again", async () => {
  const env = { PATH: process.env.PATH, DISPLAY: app.display };
  const xdotool = (...words: string[]) => promisify(execFile)("xdotool", words, { env });
  await app.click("button", "Add a kubeconfig file…", DIALOG);
  await until("the dialog", () =>
    xdotool("search", "--onlyvisible", "--name", "Add a kubeconfig", "windowfocus", "--sync"),
  );
  await xdotool("key", "ctrl+l", "type", lab.kubeconfig);
  await until("the file to be read", async () => {
    await xdotool("key", "Return");
    return (await app.text(DIALOG)).includes("2 contexts");
  });
  await xdotool("search", "--onlyvisible", "--name", "Quarterdeck", "windowfocus");
  expect((await rail()).map(({ name }) => name)).toEqual([lab.context, lab.userContext, "Sample"]);
  await look(app, "many-kubeconfigs");
  await app.click("button", /^Stop reading/, DIALOG);
  await app.waitForNoText("2 contexts", DIALOG);
});
