import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { type AddressInfo, connect, createServer } from "node:net";
import { connect as connectTls } from "node:tls";
import type { Lab } from "../support";

const IDLE_LIMIT = 25_000;

/** Stands before the API server and cuts idle connections, as a cloud's load balancer does. */
export async function startGateway(lab: Lab) {
  const server = createServer((client) => {
    const upstream = connect(Number(new URL(lab.server).port), "127.0.0.1");
    client.setTimeout(IDLE_LIMIT, () => client.destroy());
    for (const [from, to] of [
      [client, upstream],
      [upstream, client],
    ] as const) {
      from.on("error", () => to.destroy()).pipe(to);
    }
    client.on("close", () => upstream.destroy());
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  const { port } = server.address() as AddressInfo;
  const kubeconfig = `${lab.kubeconfig}-gateway`;
  const direct = readFileSync(lab.kubeconfig, "utf8");
  const authority = Buffer.from(JSON.parse(direct).clusters[0].cluster["certificate-authority-data"], "base64");
  writeFileSync(kubeconfig, direct.replace(lab.server, `https://127.0.0.1:${port}`));
  return {
    kubeconfig,
    /** Returns once the gateway has cut a connection that fell silent just now. */
    async outlastIdleConnection() {
      const silent = connectTls({ host: "127.0.0.1", port, ca: authority });
      // The API server itself drops a connection that makes no request, and sooner.
      silent.write("GET /livez HTTP/1.1\r\nHost: lab\r\n\r\n");
      await once(silent.resume(), "close");
    },
  };
}
