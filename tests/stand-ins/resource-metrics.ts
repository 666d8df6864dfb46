// A stand-in for one kubelet's /metrics/resource, which the metrics server scrapes.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import type { AddressInfo } from "node:net";
import { dirname, join } from "node:path";
import type { Lab } from "../support";

/** A steady use. CPU time is counted from `startedAt`, which is in milliseconds. */
export interface Use {
  cores: number;
  mebibytes: number;
  startedAt: number;
}

export interface NodeUse extends Use {
  /** Of pods in the namespace `default`. */
  containers: (Use & { pod: string; name: string })[];
}

function exposition(node: NodeUse, now: number) {
  const series = (what: string, labels: string, { cores, mebibytes, startedAt }: Use) => [
    `${what}_cpu_usage_seconds_total${labels} ${(cores * (now - startedAt)) / 1000} ${now}`,
    `${what}_memory_working_set_bytes${labels} ${mebibytes * 2 ** 20} ${now}`,
  ];
  const containers = node.containers.flatMap((container) => {
    const labels = `{container="${container.name}",namespace="default",pod="${container.pod}"}`;
    const start = `container_start_time_seconds${labels} ${container.startedAt / 1000}`;
    return [...series("container", labels, container), start];
  });
  return `${[...series("node", "", node), ...containers].join("\n")}\n`;
}

/** `use` is asked at each scrape. Where it gives nothing, the kubelet fails. */
export async function serveResourceMetrics(lab: Lab, node: string, use: () => NodeUse | undefined) {
  const read = (name: string) => readFileSync(join(dirname(lab.kubeconfig), "certificates", name));
  const server = createServer({ cert: read("apiserver.crt"), key: read("apiserver.key") }, (request, response) => {
    const used = request.url === "/metrics/resource" ? use() : undefined;
    // A kubelet measures at its own pace, so two scrapes may find the same time.
    const measuredAt = Date.now() - (Date.now() % 15_000);
    response.writeHead(used ? 200 : 500).end(used && exposition(used, measuredAt));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  // No real node has an address of the type `None`, so a scraper that is held to it stays on loopback.
  const status = {
    addresses: [{ type: "None", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
  };
  const patch = `--patch=${JSON.stringify({ status })}`;
  await lab.kubectl("patch", "node", node, "--subresource=status", "--type=merge", patch);
  return {
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
}
