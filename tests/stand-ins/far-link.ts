// A way into a lab that is as slow as a distant cluster's, and that records what crosses it.
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createSecureServer, type Http2ServerRequest, type Http2ServerResponse } from "node:http2";
import { Agent, request } from "node:https";
import { type AddressInfo, connect, createServer, type Server, type Socket } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Lab } from "../support";

export interface Line {
  /** In milliseconds. */
  roundTrip: number;
  /** In each direction, shared by all connections. */
  bitsPerSecond: number;
}

export interface Exchange {
  /** Such as `GET /api/v1/pods?limit=250`. */
  line: string;
  httpVersion: string;
  status?: number;
  compressed?: boolean;
  /** Whether the client left before it was answered. */
  abandoned?: boolean;
}

/** Headers that are about one connection, and so are not passed on. */
const OWN_HEADERS = /^(:|host$|connection$|keep-alive$|transfer-encoding$)/;

const passedOn = (headers: object) =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !OWN_HEADERS.test(name)));

async function sleepUntil(time: number) {
  if (time > performance.now()) await sleep(time - performance.now());
}

async function listen(server: Server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return (server.address() as AddressInfo).port;
}

/** One direction of the line. */
function direction({ roundTrip, bitsPerSecond }: Line, count: (bytes: number) => void) {
  let free = 0;
  return async (from: Socket, to: Socket) => {
    let delivered: Promise<unknown> = Promise.resolve();
    try {
      for await (const chunk of from) {
        free = Math.max(free, performance.now()) + (chunk.length * 8000) / bitsPerSecond;
        const arrival = free + roundTrip / 2;
        count(chunk.length);
        delivered = delivered.then(() => sleepUntil(arrival)).then(() => to.write(chunk));
        await sleepUntil(free);
      }
    } catch {
      // A reset ends the connection like any close.
    }
    await delivered;
    to.end();
  };
}

/** Behind the slow line it ends TLS with the lab's own certificate, to see each request. Its context is `far`. */
export async function startFarLink(lab: Lab, line: Line) {
  const [cert, key] = ["crt", "key"].map((ending) =>
    readFileSync(join(lab.kubeconfig, `../certificates/apiserver.${ending}`)),
  );
  const agent = new Agent({ ca: cert, keepAlive: true });
  let traffic = { exchanges: [] as Exchange[], bytes: 0 };
  let meddle: (line: string) => Promise<number | undefined> = async () => undefined;

  async function relay(asked: Http2ServerRequest, reply: Http2ServerResponse) {
    const exchange: Exchange = { line: `${asked.method} ${asked.url}`, httpVersion: asked.httpVersion };
    traffic.exchanges.push(exchange);
    reply.on("close", () => {
      exchange.abandoned = exchange.status === undefined;
    });
    const status = await meddle(exchange.line);
    if (exchange.abandoned) return;
    if (status) {
      exchange.status = status;
      reply.writeHead(status, { "retry-after": "1" }).end();
      return;
    }
    const options = { agent, method: asked.method, headers: passedOn(asked.headers) };
    const onward = request(lab.server + asked.url, options, (answer) => {
      exchange.status = answer.statusCode ?? 502;
      exchange.compressed = answer.headers["content-encoding"] === "gzip";
      reply.writeHead(exchange.status, passedOn(answer.headers));
      answer.on("error", () => reply.destroy()).pipe(reply);
      reply.on("close", () => answer.complete || answer.destroy());
    });
    reply.on("close", () => exchange.abandoned && onward.destroy());
    asked.pipe(onward.on("error", () => reply.destroy()));
  }

  // The API server's own settings.
  const settings = { maxConcurrentStreams: 100, initialWindowSize: 2 ** 18 };
  const inner = createSecureServer({ cert, key, allowHTTP1: true, settings }, relay);
  const innerPort = await listen(inner);
  const count = (bytes: number) => {
    traffic.bytes += bytes;
  };
  const [there, back, sockets] = [direction(line, count), direction(line, count), new Set<Socket>()];
  const outer = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: "127.0.0.1", port: innerPort, noDelay: true });
    for (const socket of [near, far])
      sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    there(near, far);
    back(far, near);
  });

  const folder = mkdtempSync(join(tmpdir(), "quarterdeck-test-"));
  const kubeconfig = join(folder, "config");
  const config = JSON.parse(readFileSync(lab.kubeconfig, "utf8"));
  config.clusters[0].cluster.server = `https://127.0.0.1:${await listen(outer)}`;
  const contexts = [{ ...config.contexts[0], name: "far" }];
  writeFileSync(kubeconfig, JSON.stringify({ ...config, contexts, "current-context": "far" }));

  return {
    kubeconfig,
    /** What has crossed since the last `reset`. `bytes` counts both directions. */
    traffic: () => traffic,
    reset() {
      traffic = { exchanges: [], bytes: 0 };
    },
    /** Each later request waits for `rule`. If that gives a status, it is the answer. */
    intercept(rule: typeof meddle = async () => undefined) {
      meddle = rule;
    },
    stop() {
      for (const socket of sockets) socket.destroy();
      outer.close();
      inner.close();
      agent.destroy();
      rmSync(folder, { recursive: true });
    },
  };
}

export type FarLink = Awaited<ReturnType<typeof startFarLink>>;
