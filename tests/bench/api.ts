import { once } from "node:events";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { text } from "node:stream/consumers";
import type { Lab } from "../support";

export const PROTOBUF = { accept: "application/vnd.kubernetes.protobuf" };

/** A lab's API server as its admin, for the encodings and the timing that kubectl does not give. */
export class Api {
  readonly kubeconfig;
  readonly authority: string;
  readonly #token: string;

  constructor(readonly lab: Lab) {
    this.kubeconfig = JSON.parse(readFileSync(lab.kubeconfig, "utf8"));
    this.authority = atob(this.kubeconfig.clusters[0].cluster["certificate-authority-data"]);
    this.#token = this.kubeconfig.users.find(({ name }: { name: string }) => name === "admin").user.token;
  }

  async get(path: string, headers: Record<string, string> = {}) {
    const options = { ca: this.authority, headers: { ...headers, authorization: `Bearer ${this.#token}` } };
    const [response] = (await once(get(this.lab.server + path, options), "response")) as [IncomingMessage];
    if (response.statusCode !== 200) throw new Error(`${path} gave ${response.statusCode}: ${await text(response)}`);
    return response;
  }
}
