// Against the stand-in or, with FATE_FLOW_URL set, a real standalone FATE-Flow 2.x.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { Daemon, ROOT, TIMEOUT, until } from "../support";
import { apply, confirmReview, DETAILS, DIALOG, forSuite, look, suiteApp } from "../support/suite";

const REAL = process.env.FATE_FLOW_URL;
/** On the real service, each component takes most of a minute. */
const JOB_TIME = REAL ? 1_200_000 : TIMEOUT;
/** The progress dialog follows a job, which may have ended by the time that it is read. */
const FOLLOWED = /Applied(, waiting to become ready|, but not ready| and ready)/;
const fixture = (name: string) => readFileSync(join(ROOT, "tests/fixtures/fate-flow", name), "utf8");

const standIn = REAL
  ? undefined
  : forSuite(() => new Daemon([process.execPath, join(ROOT, "tests/stand-ins/fateflow.mjs")]));
let address = "";

const ask = async (path: string, request?: RequestInit) => (await fetch(`${address}/v2/${path}`, request)).json();

/** Not through the window, since a test cannot drive the system's file dialog. */
async function ensureTable(name: string, meta: object) {
  const isThere = async () => (await ask(`table/query?namespace=quarterdeck_test&name=${name}`)).code === 0;
  if (await isThere()) return;
  const body = new FormData();
  const fields = { namespace: "quarterdeck_test", name, head: "true", extend_sid: "true", partitions: "1" };
  for (const [key, value] of Object.entries(fields)) body.set(key, value);
  body.set("meta", JSON.stringify({ match_id_name: "id", ...meta }));
  body.set("file", new Blob([fixture(`${name}.csv`)]));
  await ask("data/component/upload/file", { method: "POST", body });
  await until(`the table ${name}`, () => ask("job/list/query?limit=1&page=1").then(isThere), JOB_TIME);
}

beforeAll(async () => {
  address = REAL ?? (await standIn.firstLine());
  await ensureTable("guest", { label_name: "y" });
  await ensureTable("host", {});
}, 2 * JOB_TIME);
const app = suiteApp();

test("a job is submitted, watched to its end, and its metrics and a log are read", {
  timeout: 2 * JOB_TIME,
}, async () => {
  await app.go("/");
  await app.click("button", /^Add connection/);
  await app.click("menuitem", /^FATE-Flow service/);
  await app.fill("Address", address);
  await app.click("button", "Connect", DIALOG);
  await app.click("link", "Tables");
  await app.waitForText(/guest\s+quarterdeck_test\s+40\s+3\s+id\s+y/);

  await app.click("link", "Jobs");
  await app.click("button", "Other ways to start");
  await app.click("menuitem", "From pasted text");
  await app.click("textbox", "YAML");
  await app.browser.execute((text) => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", text);
    document.activeElement?.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
  }, fixture("training-2.json"));
  await app.click("button", "Review");
  await confirmReview(app);
  await app.waitForText(FOLLOWED, DIALOG);
  expect(await app.findAll("button", "Undo", DIALOG)).toEqual([]);
  await app.click("link", /Job/, DIALOG);
  await app.click("button", "Graph, metrics and logs", DETAILS);
  await app.find("img", /^Components: reader_0/);
  await app.screenshot("fate-flow-running");

  const summary = async () => /Status\s+(Succeeded|Failed)/.exec(await app.text())?.[1];
  expect(await until("the job to end", summary, JOB_TIME)).toBe("Succeeded");
  await app.find("img", "Components: reader_0 succeeded, psi_0 succeeded, lr_0 succeeded, evaluation_0 succeeded");
  await app.find("img", /^lr_loss: train from 0.693\d to 0\.6\d+$/);
  await app.find("img", /^ROC: lr_0, train_set from/);
  await app.waitForText(/auc\s+lr_0, train_set\s+0\.[89]\d*/, ["table", "Results"]);
  await look(app, "fate-flow-metrics");

  await app.click("radio", "Tasks");
  await app.click("button", "Log of lr_0 at arbiter 10000");
  await app.waitForText("INFO", ["log", "Latest lines"]);
  await look(app, "fate-flow-log");
});

test("a failed job shows its cause, and is rerun through Review", { timeout: 2 * JOB_TIME }, async () => {
  const dag_schema = JSON.parse(fixture("training-2.json").replace('"name": "host"', '"name": "absent"'));
  const headers = { "content-type": "application/json" };
  const { job_id } = await ask("job/submit", { method: "POST", headers, body: JSON.stringify({ dag_schema }) });
  await app.click("link", "All jobs");
  await app.click("link", job_id);
  await until("the cause", async () => /failed at host 10000: .*absent/.test(await app.text(DETAILS)), JOB_TIME);
  await look(app, "fate-flow-jobs");

  await app.click("button", "Graph, metrics and logs", DETAILS);
  await app.find("img", /failed.*lr_0 not run/);
  await look(app, "fate-flow-failed");
  await app.click("button", "Rerun");
  await apply(app, FOLLOWED);
  await app.click("radio", "Tasks");
  await app.waitForText(/host 10000\s+\w+\s+2/, ["table", "Tasks"]);
});
