// A stand-in for the KubeFATE service, quirks included. It listens on loopback and prints its address.
// The login is admin with `FATECLOUD_USER_PASSWORD`, or `admin`. Arguments name the charts of its repository, like
// fate:v1.11.2. Given a lab (see fate-chart.mjs), it makes each party's objects there.
// An install whose spec says `stall: true` stays running. Three routes are for tests: POST /restart forgets every token,
// POST /requests gives those made since it was last called, and POST /log adds to a container's log.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { gunzipSync } from "node:zlib";
import { release } from "./fate-chart.mjs";

const NEVER = "0001-01-01T00:00:00Z";
const repository = process.argv.slice(2);
const [tokens, clusters, jobs, charts, requests] = [new Set(), [], [], [], []];

const record = (fields) => ({ uuid: randomUUID(), CreatedAt: new Date().toISOString(), DeletedAt: null, ...fields });
const living = (records) => records.filter((it) => !it.DeletedAt);
const named = (args) => living(clusters).find((it) => it.name === args.name && it.namespaces === args.namespace);
const hasChart = ({ chart_name: name, chart_version: version }) =>
  repository.includes(`${name}:${version}`) || living(charts).some((it) => it.name === name && it.version === version);

function find(records, uuid) {
  const found = living(records).find((it) => it.uuid === uuid);
  if (!found) throw new Error("record not found");
  return found;
}

function remove(found) {
  Object.assign(found, { status: "Deleted", DeletedAt: new Date().toISOString() });
}

function startJob(method, args, work) {
  const job = record({ method, status: "Pending", creator: "admin", cluster_id: "", states: null, sub_jobs: null });
  jobs.push(Object.assign(job, { meta_data: args, start_time: job.CreatedAt, end_time: NEVER }));
  setTimeout(() => {
    Object.assign(job, { status: "Running", states: ["update job status to Running"] });
    work(job).catch((cause) => end(job, "Failed", `helm error, ${cause.message}`));
  }, 50);
  return job;
}

function end(job, status, state) {
  job.states.push(state);
  Object.assign(job, { status, end_time: status === "Success" ? new Date().toISOString() : NEVER });
}

function install(args) {
  if (named(args)) throw new Error(`name=${args.name} & namespace=${args.namespace} Cluster already existed`);
  return startJob("ClusterInstall", args, async (job) => {
    const { name, namespace, chart_name, chart_version } = args;
    const values = Buffer.from(args.data, "base64").toString();
    const cluster = record({ name, namespaces: namespace, chart_name, chart_version, values, revision: 0 });
    clusters.push(Object.assign(cluster, { status: "Creating" }));
    job.cluster_id = cluster.uuid;
    if (!hasChart(args)) {
      remove(cluster);
      return end(job, "Failed", `helm install error, failed to download ${chart_name} ${chart_version}`);
    }
    await release("apply", values);
    const stalls = /^stall: true/m.test(values);
    const [Status, ModulesStatus] = stalls ? ["Running", "Progressing"] : ["Success", "Available"];
    job.sub_jobs = {
      python: { ModuleName: "python", Status, ModulesStatus, StartTime: job.CreatedAt, EndTime: NEVER },
    };
    if (stalls) return job.states.push("checkout Cluster status [1]");
    Object.assign(cluster, { status: "Running", revision: 1 });
    end(job, "Success", "job run Success");
  });
}

function update(args) {
  const [cluster, values] = [named(args), Buffer.from(args.data, "base64").toString()];
  if (!cluster) throw new Error(`name=${args.name} Cluster is not existed`);
  if (cluster.chart_name === "fate" && cluster.values === values)
    throw new Error("the configuration file did not change");
  return startJob("ClusterUpdate", args, async (job) => {
    await release("apply", values);
    Object.assign(cluster, { values, chart_version: args.chart_version, revision: cluster.revision + 1 });
    job.cluster_id = cluster.uuid;
    end(job, "Success", "Cluster update Success");
  });
}

function uninstall(cluster) {
  return startJob("ClusterDelete", null, async (job) => {
    await release("delete", cluster.values);
    remove(cluster);
    job.cluster_id = cluster.uuid;
    end(job, "Success", "uninstall Success");
  });
}

function stop(job) {
  if (job.method !== "ClusterInstall" || job.status !== "Running") throw new Error("job status is not running");
  remove(find(clusters, job.cluster_id));
  end(job, "Canceled", "job stopped");
  return "Stop Job Success";
}

async function upload(request, body) {
  const form = await new Response(body, { headers: { "content-type": request.headers["content-type"] } }).formData();
  const files = gunzipSync(await form.get("file").arrayBuffer()).toString();
  const [name, version] = ["name", "version"].map((key) => files.match(new RegExp(`^${key}: (\\S+)`, "m"))[1]);
  charts.push(record({ name, version, app_version: version, templates: [files] }));
  return { helmUUID: charts.at(-1).uuid };
}

const stamped = (lines, time = new Date().toISOString()) => lines.map((text) => ({ time, text }));

/** By cluster, then by container. */
const logs = new Map();

function logsOf(cluster) {
  if (!logs.has(cluster))
    logs.set(cluster, {
      fateflow: { current: stamped(["started with:", ...cluster.values.split("\n")], cluster.CreatedAt) },
      mysql: { current: stamped(["ready for connections"], cluster.CreatedAt) },
    });
  return logs.get(cluster);
}

function addToLog({ container, lines = [], afterRestart, inNewPod }) {
  for (const cluster of living(clusters)) {
    const all = logsOf(cluster);
    const current = all[container].current.concat(stamped(lines));
    if (inNewPod) all[container] = { current: stamped(inNewPod) };
    else if (afterRestart) all[container] = { previous: current, current: stamped(afterRestart) };
    else all[container].current = current;
  }
  return {};
}

function readLog(cluster, query) {
  const chosen = Object.entries(logsOf(cluster)).filter(([name]) => name === (query.get("container") || name));
  const read = ([name, log]) => {
    const all = query.get("previous") === "true" ? log.previous : log.current;
    if (!all) throw new Error(`previous terminated container "${name}" in pod "${name}-0" not found`);
    const since = Date.parse(query.get("since-time") ?? NEVER);
    const lines = all.slice(-Number(query.get("tail"))).filter(({ time }) => Date.parse(time) >= since);
    const prefix = chosen.length > 1 ? `[${name}-0 ${name}] ` : "";
    return lines.map(({ time, text }) => `${prefix}${query.get("timestamps") === "true" ? `${time} ` : ""}${text}\n`);
  };
  return chosen.flatMap(read).join("");
}

async function answer(request, body) {
  const { pathname, searchParams } = new URL(request.url, "http://localhost");
  const [, uuid] = pathname.match(/\/([0-9a-f-]{36})$/) ?? [];
  const route = `${request.method} ${uuid ? pathname.replace(uuid, "ID") : pathname}`;
  if (route === "POST /restart") return [200, { forgotten: tokens.clear() }];
  if (route === "POST /requests") return [200, requests.splice(0)];
  if (route === "POST /log") return [200, addToLog(JSON.parse(body))];
  requests.push(route);
  if (route === "POST /v1/user/login") {
    const { username, password } = JSON.parse(body);
    if (username !== "admin" || password !== (process.env.FATECLOUD_USER_PASSWORD ?? "admin"))
      return [401, { code: 401, message: "incorrect Username or Password" }];
    return [200, { code: 200, token: [...tokens.add(randomUUID())].at(-1) }];
  }
  const handle = {
    "GET /v1/version/": () => undefined,
    "GET /v1/cluster/": () => (searchParams.get("all") === "true" ? clusters : living(clusters)),
    "GET /v1/cluster/ID": () => ({
      ...find(clusters, uuid),
      Info: { status: { deployments: { python: "Available" }, containers: { fateflow: "Running", mysql: "Running" } } },
    }),
    "POST /v1/cluster": () => install(JSON.parse(body)),
    "PUT /v1/cluster": () => update(JSON.parse(body)),
    "DELETE /v1/cluster/ID": () => uninstall(find(clusters, uuid)),
    "GET /v1/job/": () => living(jobs),
    "GET /v1/job/ID": () => find(jobs, uuid),
    "PUT /v1/job/ID": () => stop(find(jobs, uuid)),
    "DELETE /v1/job/ID": () => remove(find(jobs, uuid)),
    "POST /v1/chart": () => upload(request, body),
    "GET /v1/chart/": () => living(charts),
    "GET /v1/chart/ID": () => find(charts, uuid),
    "DELETE /v1/chart/ID": () => remove(find(charts, uuid)),
    "GET /v1/log/ID": () => readLog(find(clusters, uuid), searchParams),
  }[route];
  if (!handle) return [404, "404 page not found"];
  if (!tokens.has(request.headers.authorization?.replace("Bearer ", ""))) {
    return [401, { code: 401, message: "cookie token is empty" }];
  }
  return [200, { msg: "Success", data: await handle(), ...(route.includes("version") && { version: "v1.4.5" }) }];
}

const server = createServer(async (request, response) => {
  const body = Buffer.concat(await request.toArray());
  const [status, reply] = await answer(request, body).catch((cause) => [500, { error: cause.message }]);
  response.writeHead(status).end(typeof reply === "string" ? reply : JSON.stringify(reply));
});
server.listen(0, "127.0.0.1", () => process.stdout.write(`http://127.0.0.1:${server.address().port}\n`));
