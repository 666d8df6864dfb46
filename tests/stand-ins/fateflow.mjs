// A stand-in for FATE-Flow's 1.x and 2.x APIs, quirks included. It listens on loopback and prints its address.
//
//   --api 1|2         which API it has; 2 if left out
//   --party ID        it is this party, and keeps only its records; otherwise it is standalone, and plays every party
//   --app ID:SECRET   it takes only signed requests
//   --old-jobs N      it starts with this many jobs that were stopped
//
// It runs nothing. A job moves on by one component each time that all jobs are listed. A component fails if it reads
// a table that is not there, and a job if it has a party 404. GET /records-sent counts the job records listed so far.
// tests/unit/fateflow-stand-in.test.ts holds its 2.x replies to those of the real service.
import { createHash, createHmac } from "node:crypto";
import { createServer } from "node:http";
import { parseArgs } from "node:util";

const text = { type: "string" };
const { values: options } = parseArgs({ options: { api: text, party: text, app: text, "old-jobs": text } });
const isV1 = options.api === "1";
const [jobs, tables] = [[], new Map()];
let recordsSent = 0;

/** Thrown to answer with an error, given as the code and message of each API. */
const refusal = (v1, v2) => ({ refusal: isV1 ? v1 : v2 });
const isHere = ({ role, id }) => role === "local" || !options.party || id === options.party;
const isActive = ({ status }) => status === "waiting" || status === "running";

// Reading a job's document

const partiesV2 = (list) => list.flatMap(({ role, party_id }) => party_id.map((id) => ({ role, id })));

function componentsV2({ dag }) {
  return Object.entries(dag.tasks).map(([name, task]) => {
    const parametersAt = (party) => {
      const isFor = ({ parties }) => partiesV2(parties).some(({ role, id }) => role === party.role && id === party.id);
      const own = Object.values(dag.party_tasks ?? {}).filter(isFor);
      return Object.assign({}, task.parameters, ...own.map(({ tasks }) => tasks?.[name]?.parameters));
    };
    const parties = partiesV2(task.parties ?? dag.parties);
    return { name, module: task.component_ref, parties: parties.map((it) => ({ ...it, table: parametersAt(it) })) };
  });
}

function componentsV1({ dsl, runtime_conf: conf }) {
  return Object.entries(dsl.components).map(([name, { module }]) => {
    const roles = Object.entries(conf.role).filter(([role]) => role !== "arbiter" || module === "HeteroLR");
    const party = (role, id, at) => {
      return { role, id: String(id), table: conf.component_parameters?.role?.[role]?.[at]?.[name]?.table };
    };
    return { name, module, parties: roles.flatMap(([role, ids]) => ids.map((id, at) => party(role, id, at))) };
  });
}

// Running it

/** Components run in the order in which they are written. */
function start(document, onSuccess = () => {}) {
  const components = (isV1 ? componentsV1 : componentsV2)(document);
  const fresh = ({ name, module, parties }) =>
    parties.map((party) => ({ name, module, party, version: 0, status: "waiting", own: "waiting", error: "" }));
  const tasks = components.flatMap(fresh);
  const parties = [...new Map(tasks.map(({ party }) => [`${party.role} ${party.id}`, party])).values()];
  if (parties.some(({ id }) => id === "404")) {
    const failure = (reply) => `Exception: ('create job failed', {'host': {'404': ${reply}}})`;
    const [v1, v2] = ["{'retcode': 104, 'retmsg': 'no route'}", "{'code': 6002, 'message': 'no route'}"].map(failure);
    throw refusal([103, v1], [1002, v2]);
  }
  const id = `20260101000000${String(jobs.length).padStart(7, "0")}`;
  jobs.push({ id, document, parties, tasks, status: "waiting", created: Date.now(), onSuccess });
  return jobs.at(-1);
}

function failureOf({ module, party: { table, ...party } }) {
  if (module.toLowerCase() !== "reader" || !isHere(party) || tables.has(`${table.namespace}/${table.name}`)) return "";
  const message = `No found table: name[${table.name}],namespace[${table.namespace}]`;
  if (!isV1) return `Check failed[${JSON.stringify({ code: 7001, message })}\n]`;
  const frames = 'Traceback (most recent call last):\n  File "reader.py", line 1, in run\n    read()\n';
  return `${frames}RuntimeError: can not found table name: ${table.name} namespace: ${table.namespace}\n`;
}

function end(job, status) {
  Object.assign(job, { status, ended: Date.now() });
  for (const task of job.tasks.filter((it) => it.status === "running")) {
    Object.assign(task, { status, own: status, ended: job.ended });
  }
  if (status === "success") job.onSuccess();
}

function advance(job) {
  if (job.status === "waiting") Object.assign(job, { status: "running", started: Date.now() });
  const running = job.tasks.filter(({ status }) => status === "running");
  for (const task of running) task.error = failureOf(task);
  if (running.some(({ error }) => error)) {
    end(job, "failed");
    for (const task of running.filter(({ error }) => !error)) task.own = "success";
    return;
  }
  for (const task of running) Object.assign(task, { status: "success", own: "success", ended: Date.now() });
  const next = job.tasks.find(({ status }) => status === "waiting");
  if (!next) return end(job, "success");
  for (const task of job.tasks.filter(({ name }) => name === next.name)) {
    Object.assign(task, { status: "running", own: "running", started: Date.now() });
  }
}

/** As in the real scheduler, a rerun shows only a little after it was asked for. */
function takeUpRerun(job) {
  if (!job?.isRerun) return;
  Object.assign(job, { isRerun: false, status: "waiting" });
  for (const task of job.tasks.filter(({ status }) => status === "failed" || status === "canceled")) {
    Object.assign(task, { version: task.version + 1, status: "waiting", own: "waiting", error: "" });
    task.started = task.ended = undefined;
  }
}

function upload(namespace, name, csv, meta) {
  const [header, ...rows] = csv.trimEnd().split("\n");
  const parameters = { namespace, name };
  const local = [{ role: "local", party_id: ["0"] }];
  const tasks = { upload_0: { component_ref: "upload" }, transformer_0: { component_ref: "dataframe_transformer" } };
  const party_tasks = { local_0: { parties: local, tasks: { transformer_0: { parameters } } } };
  const conf = { role: { local: [0] }, component_parameters: { role: { local: { 0: { upload_0: parameters } } } } };
  const document = isV1
    ? { dsl: { components: { upload_0: { module: "Upload" } } }, runtime_conf: { dsl_version: 2, ...conf } }
    : { schema_version: "2.0.0", dag: { parties: local, tasks, party_tasks } };
  return start(document, () => tables.set(`${namespace}/${name}`, { columns: header.split(","), rows, meta }));
}

// Its records

const times = (it) => ({ start_time: it.started ?? null, end_time: it.ended ?? null });
const prefixed = (record) => Object.fromEntries(Object.entries(record).map(([key, value]) => [`f_${key}`, value]));

function jobRecords(job) {
  const done = job.tasks.filter(({ status }) => status === "success").length;
  const mode = { job_parameters: { federated_mode: options.party ? "MULTIPLE" : "SINGLE" } };
  return job.parties.filter(isHere).map(({ role, id }) => ({
    job_id: job.id,
    role,
    party_id: id,
    status: job.status,
    progress: Math.floor((100 * done) / job.tasks.length),
    description: "",
    create_time: job.created,
    ...times(job),
    ...(isV1 ? { ...job.document, runtime_conf_on_party: mode } : { dag: job.document }),
  }));
}

/** A 1.x initiator has records of the other parties' tasks too. */
function taskRecords(job) {
  const kept = job.tasks.filter(({ party }) => isV1 || isHere(party));
  return kept.map(({ name, module, party, ...task }) => ({
    job_id: job.id,
    role: party.role,
    party_id: party.id,
    task_version: task.version,
    status: task.status,
    party_status: task.own,
    error_report: task.error,
    ...times(task),
    ...(isV1
      ? { component_name: name, component_module: module, run_on_this_party: isHere(party) }
      : { task_name: name, component: module }),
  }));
}

function list({ limit, page, status }) {
  if (!status && Number(page) === 1) jobs.filter(isActive).forEach(advance);
  const wanted = jobs.toReversed().filter((job) => !status || [status].flat().includes(job.status));
  const all = wanted.flatMap(jobRecords);
  const records = all.slice(limit * (page - 1), limit * page);
  recordsSent += records.length;
  return { records, count: all.length };
}

function jobOf({ job_id }) {
  const job = jobs.find(({ id }) => id === job_id);
  if (!job) throw refusal([102, "can not found job"], [1001, `No found job: job_id[${job_id}]`]);
  return job;
}

function query(parameters) {
  const job = jobOf(parameters);
  const records = jobRecords(job);
  takeUpRerun(job);
  return records;
}

function taskOf({ role, party_id, task_name, component_name = task_name, ...rest }) {
  const isIt = ({ name, party }) => name === component_name && party.role === role && party.id === party_id;
  return jobOf(rest).tasks.find(isIt);
}

function logLines(parameters) {
  const isErrors = /error/i.test(parameters.log_type);
  if (/schedule/i.test(parameters.log_type)) return isErrors ? [] : [`[INFO] submit job ${parameters.job_id}`];
  const task = taskOf(parameters);
  if (!task?.started) return [];
  const errors = task.error ? `[ERROR] ${task.error}`.trimEnd().split("\n") : [];
  return isErrors ? errors : [`[INFO] running ${task.module}`, "[INFO] reading its inputs", ...errors];
}

function log({ begin, end, ...rest }) {
  const lines = [...logLines(rest).slice(begin - 1, Number(end)), ""];
  return lines.map((content, at) => ({ line_num: Number(begin) + at, content }));
}

const LOSSES = [Math.LN2, 0.6612, 0.6337];
const ROC = { fpr: [0, 0.1, 0.4, 1], tpr: [0, 0.6, 0.9, 1] };

function metricsV2({ module, party, status }) {
  if (status !== "success") return [];
  const once = (name, type, data) => [
    { name, type, step_axis: null, groups: [{ index: null, name: "default" }], data },
  ];
  if (module === "psi") return once("summary", null, { input_count: 40, intersect_count: 40, method: "curve25519" });
  if (module === "evaluation") {
    const results = [{ metric: "auc", val: 0.84 }, [{ metric: "ks_table", val: ROC }]];
    return once("evaluation", "evaluation", { lr_0: { train_set: results } });
  }
  const groups = ["default", "train"].map((name) => ({ index: null, name }));
  const loss = (value, step) => {
    const data = [{ metric: [value], step, timestamp: 1.7e9 + step }];
    return { name: "lr_loss", type: "loss", step_axis: "iterations", groups, data };
  };
  return party.role === "arbiter" ? LOSSES.map(loss) : [];
}

function metricsV1({ module, party, status }) {
  if (status !== "success") return {};
  if (module === "Evaluation" && party.role === "guest") {
    const meta = { metric_type: "ROC_EVALUATION", unit_name: "fpr", curve_name: "lr_0" };
    const lr_0 = { data: [["auc", 0.84]], meta: { metric_type: "EVALUATION_SUMMARY" } };
    return { train: { lr_0, lr_0_roc: { data: ROC.fpr.map((fpr, at) => [fpr, ROC.tpr[at]]), meta } } };
  }
  const loss = { data: LOSSES.map((value, step) => [step, value]), meta: { metric_type: "LOSS", unit_name: "iters" } };
  return party.role === "arbiter" ? { train: { loss } } : {};
}

function tableV2({ namespace, name }) {
  const table = tables.get(`${namespace}/${name}`);
  if (!table) throw refusal([], [7001, `No found table: name[${name}],namespace[${namespace}]`]);
  const { match_id_name, label_name } = table.meta;
  const field = (name) => ({
    name,
    property: { [match_id_name]: "match_id", [label_name]: "label" }[name] ?? "column",
  });
  const fields = [{ name: "extend_sid", property: "sample_id" }, ...table.columns.map(field)];
  return { namespace, name, count: table.rows.length, data_type: "dataframe", meta: { schema_meta: { fields } } };
}

function tableV1({ namespace, table_name }) {
  const { rows, columns: [sid, ...header] = [] } = tables.get(`${namespace}/${table_name}`) ?? {};
  const schema = rows ? { sid, header: header.join(",") } : null;
  return { namespace, table_name, exist: rows ? 1 : 0, count: rows?.length ?? 0, schema };
}

// The two APIs. Each call gives the fields of its reply.

const stop = (parameters) => {
  const job = jobOf(parameters);
  if (isActive(job)) end(job, "canceled");
};
const rerun = (parameters) => void Object.assign(jobOf(parameters), { isRerun: true });

const V2 = {
  "GET /v2/server/fateflow": () => ({ data: { "flow-127.0.0.1-9380": { version: "2.2.0" } } }),
  "GET /v2/site/info/query": () =>
    options.party ? { data: { party_id: options.party } } : { code: 3000, message: "Site is standalone" },
  "GET /v2/job/list/query": (parameters) => {
    const { records, count } = list(parameters);
    return { data: { count, data: records } };
  },
  "GET /v2/job/query": (parameters) => ({ data: query(parameters) }),
  "GET /v2/job/task/query": (parameters) => ({ data: taskRecords(jobOf(parameters)) }),
  "GET /v2/log/count": (parameters) => ({ data: logLines(parameters).length }),
  "GET /v2/log/query": (parameters) => ({ data: log(parameters) }),
  "GET /v2/output/metric/query": (parameters) => ({ data: metricsV2(taskOf(parameters)) }),
  "GET /v2/table/query": (parameters) => ({ data: tableV2(parameters) }),
  "POST /v2/job/submit": ({ dag_schema }) => {
    if (dag_schema.schema_version) return { job_id: start(dag_schema).id };
    const errors = "[{'loc': ('schema_version',), 'msg': 'field required', 'type': 'value_error.missing'}]";
    return { code: 6000, message: `ValidationError(model='DAGSchema', errors=${errors})` };
  },
  "POST /v2/job/stop": stop,
  "POST /v2/job/rerun": rerun,
  "POST /v2/data/component/upload/file": async ({ namespace, name, file, meta }) => ({
    job_id: upload(namespace, name, await file.text(), JSON.parse(meta)).id,
  }),
};

const V1 = {
  "POST /v1/server/version/get": () => ({ data: { API: "v1", FATE: "1.11.2", FATEFlow: "1.11.2" } }),
  "POST /v1/info/common": () => ({ data: { version: "1.11.2", party_id: options.party ?? null } }),
  "POST /v1/job/list/job": (parameters) => {
    const { records, count } = list(parameters);
    return { data: { count, jobs: records.map((it) => ({ ...it, party_id: Number(it.party_id) })) } };
  },
  "POST /v1/job/query": (parameters) => ({
    data: jobs.some(({ id }) => id === parameters.job_id) ? query(parameters).map(prefixed) : [],
  }),
  "POST /v1/job/task/query": (parameters) => ({ data: taskRecords(jobOf(parameters)).map(prefixed) }),
  "POST /v1/log/size": (parameters) => ({ data: { size: logLines(parameters).length } }),
  "POST /v1/log/cat": (parameters) => ({ data: log(parameters) }),
  "POST /v1/tracking/component/metric/all": (parameters) => ({ data: metricsV1(taskOf(parameters)) }),
  "POST /v1/table/table_info": (parameters) => ({ data: tableV1(parameters) }),
  "POST /v1/job/submit": ({ job_dsl: dsl, job_runtime_conf: runtime_conf }) => {
    if (runtime_conf.dsl_version === 2) return { jobId: start({ dsl, runtime_conf }).id };
    return { retcode: 103, retmsg: "only the v2 version runtime conf is supported" };
  },
  "POST /v1/job/stop": stop,
  "POST /v1/job/rerun": rerun,
  "POST /v1/data/upload": async ({ namespace, table_name, file, drop }) => {
    if (drop !== "1" && tables.has(`${namespace}/${table_name}`))
      throw refusal([100, "The data table already exists."]);
    return { jobId: upload(namespace, table_name, await file.text()).id, data: { code: 0 } };
  },
};

function authenticate({ headers, url }, json) {
  const [id, secret] = options.app.split(":");
  const { timestamp, nonce, signature, app_key, appid, username } = headers;
  if (!signature) throw refusal([109, "requirement headers parameters"], [5001, "Invalid parameter: name[appId]"]);
  if ((app_key ?? appid) !== id) throw refusal([109, "Unknown APP_KEY"], [5002, "No found appid"]);
  const md5 = (text) => createHash("md5").update(text).digest("hex");
  const signed = [timestamp, nonce, id, url, json === "{}" ? "" : json, ""].join("\n");
  const expected = isV1
    ? createHmac("sha1", secret).update(signed).digest("base64")
    : md5(md5(id + username + nonce + timestamp) + secret);
  if (signature !== expected) throw refusal([109, "signature authentication failed"], [5003, "varify failed!"]);
}

async function answer(request, body) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  if (pathname === "/records-sent") return { data: recordsSent };
  const type = request.headers["content-type"] ?? "";
  const json = type.includes("json") ? body.toString() : "";
  if (options.app) authenticate(request, json);
  const call = (isV1 ? V1 : V2)[`${request.method} ${pathname}`];
  if (!call) throw refusal([100, "<NotFound '404: Not Found'>"], [6000, "<NotFound '404: Not Found'>"]);
  const form =
    type.includes("multipart") && (await new Response(body, { headers: { "content-type": type } }).formData());
  const status = searchParams.has("status") ? { status: searchParams.getAll("status") } : {};
  return call({ ...Object.fromEntries([...searchParams, ...(form || [])]), ...status, ...JSON.parse(json || "{}") });
}

for (let made = 0; made < Number(options["old-jobs"] ?? 0); made++) {
  const job = upload("old", "table", "id,x\n1,1", {});
  advance(job);
  end(job, "canceled");
}

const envelope = (code, message) => (isV1 ? { retcode: code, retmsg: message } : { code, message });
const failed = (thrown) => envelope(...(thrown.refusal ?? [isV1 ? 100 : 6000, String(thrown)]));

const server = createServer(async (request, response) => {
  const reply = await answer(request, Buffer.concat(await request.toArray())).catch(failed);
  // Every answer is a 200, errors included.
  response.setHeader("content-type", "application/json").end(JSON.stringify({ ...envelope(0, "success"), ...reply }));
});
server.listen(0, "127.0.0.1", () => process.stdout.write(`http://127.0.0.1:${server.address().port}\n`));
