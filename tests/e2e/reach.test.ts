import { expect, test } from "vitest";
import { Key } from "../support";
import { DETAILS, DIALOG, look, suiteApp } from "../support/suite";

const PICKED = ["region", "Picked connection"];
const QUESTION = ["region", "Can it connect?"];

const app = suiteApp();

test("a cell of the matrix shows its ports and leads to the policy that decides", async () => {
  await app.go("/sample/reach/data");
  await app.click("gridcell", "cache to postgres: None of the ports");
  await app.waitForText("data/cache cannot reach data/postgres on any port.", PICKED);
  await app.press(Key.ArrowDown);
  await app.waitForText("data/nightly-backup can reach data/postgres on TCP 5432.", PICKED);
  await look(app, "reach-matrix");

  await app.click("link", "data/postgres", PICKED);
  await app.waitForText("pods with app in (checkout,payments) in shop", DETAILS);
});

test("a question is answered with the rule behind it", async () => {
  await app.go("/sample/reach/data");
  await app.fill("From", "shop/storefront");
  await app.fill("To", "postgres");
  await app.fill("Port", "5432");
  await app.click("button", "Ask");
  await app.waitForText("shop/storefront cannot reach data/postgres on TCP 5432.", QUESTION);
  await app.waitForText("has no rule for traffic from shop/storefront", QUESTION);
  await app.waitForText("assumes a network plugin that enforces", QUESTION);
});

test("a policy that restricts egress loses DNS as it is typed, and Review says what else closes", async () => {
  await app.go("/sample/reach/shop");
  await app.click("button", "New policy");
  await app.fill("Name", "deny");
  await app.click("checkbox", "Outgoing connections");
  await app.waitForText("3 workloads would lose DNS");
  await app.click("button", "Allow DNS");
  await app.waitForNoText("would lose DNS");

  await app.click("button", "Review");
  await app.waitForText("3 workloads behind a Service would accept no connection", DIALOG);
  await app.waitForText("Connections from 3 workloads would close.", DIALOG);
  expect(await app.violations()).toEqual([]);
});
