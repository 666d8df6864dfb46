// A stand-in for the kubelets of a lab, which takes port forwards and serves a log. The real API server authorises each and passes it on.

import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:https";
import { type AddressInfo, connect } from "node:net";
import { dirname, join } from "node:path";
import { WebSocketServer } from "ws";
import type { Lab } from "../support";

const [DATA, ERROR] = [0, 1];

export interface PodPort {
  namespace: string;
  pod: string;
  port: number;
}

/** `listener` gives the loopback port that stands for a pod's, or nothing if the pod does not listen there. */
export async function serveKubelets(
  lab: Lab,
  listener: (asked: PodPort) => Promise<number | undefined>,
  log: string[] = [],
) {
  // The API server does not verify its kubelets, so its own certificate will do.
  const read = (name: string) => readFileSync(join(dirname(lab.kubeconfig), "certificates", name));
  const server = createServer({ cert: read("apiserver.crt"), key: read("apiserver.key") }, (request, response) => {
    if (!request.url?.startsWith("/containerLogs/")) return void response.writeHead(404).end();
    // The stream stays open, as that of a running container does.
    response.write(log.map((line, second) => `${new Date(second * 1000).toISOString()} ${line}\n`).join(""));
  });
  const sockets = new WebSocketServer({ server, handleProtocols: () => "v4.channel.k8s.io" });
  sockets.on("connection", async (socket, request) => {
    const { pathname, searchParams } = new URL(request.url ?? "", "https://kubelet");
    const [, , namespace = "", pod = ""] = pathname.split("/");
    const port = Number(searchParams.get("port"));
    const send = (channel: number, data: Buffer) => socket.send(Buffer.concat([Buffer.of(channel), data]));
    const refuse = () => {
      send(ERROR, Buffer.from(`dial tcp4 127.0.0.1:${port}: connect: connection refused`));
      socket.close();
    };
    for (const channel of [DATA, ERROR]) send(channel, Buffer.of(port & 0xff, port >> 8));

    socket.on("error", () => {}).pause();
    const local = await listener({ namespace, pod, port }).catch(() => undefined);
    if (local) {
      const inside = connect(local, "127.0.0.1");
      inside.on("data", (data) => send(DATA, data)).on("error", refuse);
      inside.on("end", () => socket.close());
      socket.on("message", (frame: Buffer) => inside.write(frame.subarray(1))).on("close", () => inside.destroy());
    } else refuse();
    socket.resume();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  // A lab's API server dials only addresses of the type `None`, which no real node has.
  const status = {
    addresses: [{ type: "None", address: "127.0.0.1" }],
    daemonEndpoints: { kubeletEndpoint: { Port: (server.address() as AddressInfo).port } },
  };
  for (const node of (await lab.run("get nodes --output=name")).trim().split("\n"))
    await lab.kubectl("patch", node, "--subresource=status", "--type=merge", `--patch=${JSON.stringify({ status })}`);

  return {
    stop() {
      for (const socket of sockets.clients) socket.terminate();
      server.close();
      server.closeAllConnections();
    },
  };
}
