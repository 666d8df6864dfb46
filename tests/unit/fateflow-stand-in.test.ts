// Holds the stand-in to replies of the real FATE-Flow 2.2.0. They are shortened, and without the jobs' documents.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { ROOT } from "../support/paths";
import { Daemon } from "../support/process";

const fixture = (name: string) => readFileSync(join(ROOT, "tests/fixtures/fate-flow", name), "utf8");
const real: Record<string, unknown> = JSON.parse(fixture("replies-2.2.0.json"));
const standIn = new Daemon([process.execPath, join(ROOT, "tests/stand-ins/fateflow.mjs")]);
afterAll(() => standIn.stop());

/** The path and type of each value that is not null. */
function shape(value: unknown, path = ""): string[] {
  if (value === null || path.endsWith(".dag")) return [];
  if (Array.isArray(value)) return value.flatMap((item) => shape(item, `${path}[]`));
  if (typeof value !== "object") return [`${path}: ${typeof value}`];
  return Object.entries(value).flatMap(([key, field]) => shape(field, `${path}.${key}`));
}

test("the stand-in sends no field that the real service does not, and refuses in the same words", async () => {
  const address = await standIn.firstLine();
  const ask = async (path: string, request?: RequestInit) => (await fetch(`${address}/v2/${path}`, request)).json();
  const headers = { "content-type": "application/json" };
  const submit = (job: string) => ask("job/submit", { method: "POST", headers, body: `{"dag_schema": ${job}}` });
  const runJobs = async () => {
    while ((await ask("job/list/query?limit=1&page=1&status=waiting&status=running")).data.count > 0)
      await ask("job/list/query?limit=1&page=1");
  };
  const upload = (name: string) => {
    const body = new FormData();
    body.set("namespace", "quarterdeck_test");
    body.set("name", name);
    body.set("meta", '{"match_id_name": "id", "label_name": "y"}');
    body.set("file", new Blob([fixture(`${name}.csv`)]));
    return ask("data/component/upload/file", { method: "POST", body });
  };
  const [uploaded] = [await upload("guest"), await upload("host"), await runJobs()];
  const training = fixture("training-2.json");
  const good = await submit(training);
  const bad = await submit(
    training.replaceAll("quarterdeck_test", "experiment").replace('"name": "host"', '"name": "absent"'),
  );
  await runJobs();

  const metrics = (task: string, role: string, party: number) =>
    ask(`output/metric/query?job_id=${good.job_id}&task_name=${task}&role=${role}&party_id=${party}`);
  const errors = `job_id=${bad.job_id}&task_name=reader_0&role=host&party_id=10000&log_type=task_error`;
  const replies = {
    version: await ask("server/fateflow"),
    upload: uploaded,
    table: await ask("table/query?namespace=quarterdeck_test&name=guest"),
    submit: good,
    list: await ask("job/list/query?limit=20&page=1"),
    job: await ask(`job/query?job_id=${good.job_id}`),
    tasks: await ask(`job/task/query?job_id=${good.job_id}`),
    failedTask: await ask(`job/task/query?job_id=${bad.job_id}`),
    logLength: await ask(`log/count?${errors}`),
    log: await ask(`log/query?${errors}&begin=1&end=60`),
    loss: await metrics("lr_0", "arbiter", 10000),
    summary: await metrics("psi_0", "guest", 9999),
    evaluation: await metrics("evaluation_0", "guest", 9999),
  };
  for (const [name, reply] of Object.entries(replies)) {
    expect(reply.code, name).toBe(0);
    expect(shape(real[name]), name).toEqual(expect.arrayContaining(shape(reply)));
  }
  const { error_report } = replies.failedTask.data.find(({ role }: { role: string }) => role === "host");
  expect(real).toMatchObject({
    site: await ask("site/info/query"),
    unknownPath: await ask("nothing"),
    noJob: await ask("job/query?job_id=1"),
    noTable: await ask("table/query?namespace=experiment&name=absent"),
    badJob: await submit('{"dag": {}}'),
    failedTask: { data: [{ error_report }] },
  });
});
