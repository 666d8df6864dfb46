// What FATE's pods in a lab answer through a port forward.

import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Daemon, type Lab, ROOT } from "../support";
import { type PodPort, serveKubelets } from "./kubelet";

export async function serveFatePods(lab: Lab) {
  const daemons: Daemon[] = [];
  const ports = new Map<string, Promise<number>>();
  const run = async (script: string, args: string[], env = {}) => {
    const daemon = new Daemon([process.execPath, join(ROOT, "tests/stand-ins", script), ...args], env);
    daemons.push(daemon);
    return Number(new URL(await daemon.firstLine()).port);
  };
  const pages = createServer((_, response) => response.end("A web page of a party"));
  await once(pages.listen(0, "127.0.0.1"), "listening");

  /** It has the password of its Secret, and the rights of its account. */
  const kubefate = async (namespace: string) => {
    const { data } = await lab.get("secret/kubefate-login", `--namespace=${namespace}`);
    return run("kubefate.mjs", ["fate:v1.11.2"], {
      FATECLOUD_USER_PASSWORD: atob(data.FATECLOUD_USER_PASSWORD),
      KUBECTL: join(lab.programs, "kubectl"),
      KUBECONFIG: lab.kubeconfig,
      HOME: join(lab.kubeconfig, ".."),
      ACCOUNT: `system:serviceaccount:${namespace}:kubefate-admin`,
    });
  };
  const start = async ({ namespace, pod, port }: PodPort) => {
    const workload = `${pod.split("-")[0]}:${port}`;
    if (workload === "kubefate:8080") return kubefate(namespace);
    if (workload === "python:9380")
      return run("fateflow.mjs", ["--api", "1", "--party", namespace.replace("fate-", "")]);
    if (workload === "fateboard:8080" || workload === "client:20000") return (pages.address() as AddressInfo).port;
    throw new Error(`Nothing listens at ${workload}.`);
  };
  // A program outlives its pod, as the records in its database would.
  const kubelets = await serveKubelets(lab, (asked) => {
    const key = `${asked.namespace}/${asked.pod.split("-")[0]}:${asked.port}`;
    const port = ports.get(key) ?? start(asked);
    ports.set(key, port);
    return port;
  });
  return {
    async stop() {
      kubelets.stop();
      pages.close();
      await Promise.all(daemons.map((daemon) => daemon.stop()));
    },
  };
}
