// Stand-ins for a Podling master, a worker and a pod agent, on loopback.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";

/** `answer` gives a status and a body. `requests` is everything that was asked. */
async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://stand-in");
    const sent = await text(request);
    const asked = {
      method: request.method,
      path: pathname,
      query: searchParams,
      body: sent && JSON.parse(sent),
      token: request.headers.authorization,
    };
    requests.push(asked);
    const [status, body] = (await answer(asked)) ?? [404, { message: "Not Found" }];
    if (stand.losesReplies && asked.method === "POST") return response.destroy();
    return response.writeHead(status, { "content-type": "application/json" }).end(`${JSON.stringify(body)}\n`);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  const stop = () => {
    server.close();
    server.closeAllConnections();
  };
  const stand = { port, url: `http://127.0.0.1:${port}`, requests, stop, losesReplies: false };
  return stand;
}

export async function call(base, method, path, body?) {
  const headers = { "content-type": "application/json" };
  const reply = await fetch(`${base}/api/v1/${path}`, { method, headers, body: body && JSON.stringify(body) });
  return JSON.parse(await reply.text());
}

const FINISHED = ["succeeded", "completed", "failed"];
const IDS = { pods: "podId", tasks: "taskId", services: "serviceId", nodes: "nodeId" };

export function startMaster() {
  const store = { pods: [], tasks: [], services: [], nodes: [] };
  let [serial, addresses] = [0, 0];
  const add = (route, fields) => {
    store[route].push({ [IDS[route]]: `id-${++serial}`, createdAt: new Date().toISOString(), ...fields });
    return store[route].at(-1);
  };

  function place(route, body) {
    const asked = (name) =>
      (body.containers ?? []).reduce((sum, { resources }) => sum + (resources?.requests?.[name] ?? 0), 0);
    const fits = ({ status, resources }) =>
      status === "online" && ["cpu", "memory"].every((name) => asked(name) <= resources.allocatable[name]);
    const node = store.nodes.find(fits);
    const work = add(route, { ...body, status: node ? "scheduled" : "pending", nodeId: node?.nodeId });
    if (!node) return { ...work, schedulingError: "no available nodes" };
    if (route === "pods")
      call(`http://${node.hostname}:${node.port}`, "POST", `pods/${work.podId}/execute`, { pod: work }).catch(() => {});
    return work;
  }

  function endpoints({ serviceId, name, namespace, selector }) {
    const selects = (pod) =>
      pod.status === "running" && Object.entries(selector).every(([key, value]) => pod.labels?.[key] === value);
    const addresses = store.pods
      .filter(selects)
      .map(({ podId, annotations }) => ({ podId, ip: annotations["podling.io/pod-ip"] }));
    return { serviceId, serviceName: name, namespace, subsets: addresses.length ? [{ addresses, ports: null }] : [] };
  }

  /** The master waits for the worker, and goes on whatever it answers. */
  async function stopPod({ podId, nodeId, status }) {
    const node = store.nodes.find((node) => node.nodeId === nodeId);
    if (node && !FINISHED.includes(status))
      await call(`http://${node.hostname}:${node.port}`, "DELETE", `pods/${podId}`).catch(() => {});
  }

  return serve(async ({ method, path, query, body }) => {
    if (path === "/health") return [200, { service: "podling-master", status: "ok" }];
    const [route, id, action] = path.split("/").slice(3);
    if (route === "prune") {
      const stays = ({ status }) => query.get("all") !== "true" && ![...FINISHED, "offline"].includes(status);
      for (const pod of store.pods) if (!stays(pod)) await stopPod(pod);
      const removed = Object.keys(store).map((each) => {
        const before = store[each].length;
        store[each] = store[each].filter(stays);
        return [`${each}Removed`, before - store[each].length];
      });
      return [200, Object.fromEntries(removed)];
    }
    if (!(route in store)) return undefined;
    if (method === "GET" && !id) return [200, store[route].length ? store[route] : null];
    if (id === "register") {
      const size = { cpu: Number.parseInt(body.cpu, 10), memory: Number(body.memory) };
      const [resources, lastHeartbeat] = [{ capacity: size, allocatable: size, used: {} }, new Date().toISOString()];
      return [
        201,
        add(route, { hostname: body.hostname, port: body.port, status: "online", lastHeartbeat, resources }),
      ];
    }
    if (!id && route !== "services") return [201, place(route, body)];
    // An address is not given out again, even after its service is deleted.
    if (!id) return [201, add(route, { type: "ClusterIP", ...body, clusterIp: `10.96.0.${++addresses}` })];
    const found = store[route].find((object) => object[IDS[route]] === id);
    if (!found) return [404, { error: `${route.slice(0, -1)} not found` }];
    if (action === "endpoints") return [200, endpoints(found)];
    if (method === "PUT") Object.assign(found, body);
    if (action === "deregister") found.status = "offline";
    if (method === "DELETE" && route === "pods") await stopPod(found);
    if (method === "DELETE") store[route] = store[route].filter((object) => object !== found);
    return [200, method === "DELETE" || action === "deregister" ? { message: "done" } : found];
  });
}

/** Reports each pod as running, and gives its log framed as Docker does. It never answers for the pods in `hung`. */
export function startWorker(master, hung: string[] = []) {
  return serve(({ method, path, body }) => {
    const [route, id, action] = path.split("/").slice(3);
    if (method === "DELETE") return hung.includes(id) ? new Promise(() => {}) : [200, {}];
    if (action === "execute" && route === "pods") {
      const containers = body.pod.containers.map((container) => ({ ...container, status: "running" }));
      const report = { status: "running", containers, annotations: { "podling.io/pod-ip": "172.18.0.2" } };
      call(master, "PUT", `pods/${body.pod.podId}/status`, report).catch(() => {});
    }
    if (action !== "logs") return [202, {}];
    if (route === "tasks") return [500, { error: "task has no associated container" }];
    return [200, { logs: { main: "\x01\0\0\0\0\0\0\nlistening\n\x02\0\0\0\0\0\0A\x1b[33mcache\x1b[0m is cold\n" } }];
  });
}

export function startPodAgent(attributes, status) {
  const routes = { "/pod_attributes": [200, attributes], "/pod_status": [200, status] };
  return serve(({ path }) => routes[path]);
}
