// What the test and the benchmark of a distant cluster share.
import { execFile } from "node:child_process";
import { createHash } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import type { App } from "./app";
import type { Lab } from "./lab";
import { until } from "./wait";

const WORDS =
  "the of a to is in when if that each every pod node volume secret name selector label which may must be set not empty default value list refers key namespace controller ignored optional".split(
    " ",
  );

const prose = (seed: string) =>
  [...createHash("sha256").update(seed).digest()].map((byte) => WORDS[byte % WORDS.length]).join(" ");

/** About 97 KB, like those of large operators, which come ten to a group. Its kind is `Gear0.g0.far.test` for 0. */
export function definition(number: number) {
  const group = `g${Math.floor(number / 10)}.far.test`;
  const field = (at: number) => [`field${at}`, { type: "string", description: prose(`${number} ${at}`) }];
  const spec = { type: "object", properties: Object.fromEntries(Array.from({ length: 425 }, (_, at) => field(at))) };
  const version = {
    name: "v1",
    served: true,
    storage: true,
    schema: { openAPIV3Schema: { type: "object", properties: { spec } } },
    additionalPrinterColumns: [{ name: "Teeth", type: "string", jsonPath: ".spec.field0" }],
  };
  const names = { kind: `Gear${number}`, plural: `gear${number}s` };
  return {
    apiVersion: "apiextensions.k8s.io/v1",
    kind: "CustomResourceDefinition",
    metadata: { name: `${names.plural}.${group}` },
    spec: { group, names, scope: "Namespaced", versions: [version] },
  };
}

/** Waits until discovery lists the kind of this `definition`. */
export const untilServed = (lab: Lab, number: number) =>
  until("the kind to be served", async () => (await lab.run("api-resources -o name")).includes(`gear${number}s.`));

/** A ConfigMap, a Deployment and a Service for each of 20 applications, in a file each. Each release changes all. */
export function writeManifests(folder: string, release: number) {
  for (let number = 0; number < 20; number++) {
    const name = `app-${number}`;
    const [metadata, labels] = [{ name, namespace: "default" }, { app: name }];
    const settings = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`setting${at}`, `${at}`]));
    const container = { name, image: `web:${release}`, envFrom: [{ configMapRef: { name } }] };
    const template = { metadata: { labels }, spec: { containers: [container] } };
    const ports = [{ port: 80, targetPort: 8080 + release }];
    const objects = [
      { apiVersion: "v1", kind: "ConfigMap", metadata, data: { ...settings, setting20: `release ${release}` } },
      { apiVersion: "apps/v1", kind: "Deployment", metadata, spec: { selector: { matchLabels: labels }, template } },
      { apiVersion: "v1", kind: "Service", metadata, spec: { selector: labels, ports } },
    ];
    for (const object of objects)
      writeFileSync(join(folder, `${name}-${object.kind}.json`), JSON.stringify(object, null, 2));
  }
}

/** Runs a program whose caches and data are all under `home`. */
export function runAt(home: string, kubeconfig: string, program: string, ...args: string[]) {
  return promisify(execFile)(program, args, { env: { HOME: home, KUBECONFIG: kubeconfig }, maxBuffer: 2 ** 26 });
}

/** From a folder of `writeManifests`, compares it with the context `far`. */
export async function compareWithFar(app: App) {
  await app.click("link", "Compare");
  await app.choose("Cluster", "far");
  await app.click("button", "Compare");
  await app.waitForText(/Differs\s+60/);
}
