// What the window must say in each situation of a fleet, be it live beside the controller or recorded from it.
import { join } from "node:path";
import type { App, Within } from "./app";
import { ROOT } from "./paths";

export const MEMBER = "FederatedCluster.core.kubeadmiral.io";
export const DEPLOYMENT = "Deployment.apps";

const DETAILS: Within = ["complementary", "Details"];
const MEMBERS: Within = ["region", "Members"];

interface Sight {
  object: [kind: string, key: string];
  within: Within;
  words: (string | RegExp)[];
}

const web: Sight["object"] = [DEPLOYMENT, "shop/web"];
const api: Sight["object"] = [DEPLOYMENT, "shop/api"];

const SITUATIONS = {
  "failed-join": [
    {
      object: [MEMBER, "twice"],
      within: DETAILS,
      words: ["Join failed", "Cluster is unjoinable", "does not try again"],
    },
  ],
  healthy: [
    { object: web, within: MEMBERS, words: [/m1\s+3\/3 ready\s+Available/, /m2\s+3\/3 ready\s+Available/] },
    { object: web, within: ["row", /\bweb\b/], words: ["6/6", "Available"] },
    { object: api, within: MEMBERS, words: [/m1\s+6\/6 ready\s+Available/, /m2\s+2\/2 ready\s+Available/] },
    { object: api, within: ["row", /\bapi\b/], words: ["8/8", "Available"] },
  ],
  overridden: [
    { object: web, within: MEMBERS, words: [/m1\s+4\/4 ready\s+Available/, /m2\s+3\/3 ready\s+Available/] },
    { object: web, within: ["region", "What each cluster receives"], words: ["4 replicas", "web:2", "m1-own, rule 1"] },
  ],
  "held-up": [{ object: web, within: ["region", "Fleet placement"], words: ["Held up", "m1-own"] }],
  "broken-image": [{ object: api, within: MEMBERS, words: [/m1[\s\S]+not available[\s\S]+m2[\s\S]+not available/] }],
  "dead-member": [
    { object: web, within: MEMBERS, words: [/m1\s+4\/4 ready\s+Available/, "Stale", "m2 is not ready"] },
    { object: web, within: ["row", /\bweb\b/], words: ["4/7", "Degraded"] },
    { object: [MEMBER, "m2"], within: DETAILS, words: ["Not ready"] },
  ],
} satisfies Record<string, Sight[]>;

export type Situation = keyof typeof SITUATIONS;

export const situations = Object.keys(SITUATIONS) as Situation[];

/** The host's objects in a situation, as the controller left them. */
export const recording = (situation: Situation) => join(ROOT, "tests/fixtures/kubeadmiral", `${situation}.yaml`);

export async function waitForSituation(app: App, situation: Situation) {
  for (const { object, within, words } of SITUATIONS[situation] as Sight[]) {
    await app.goToObject(...object);
    for (const text of words) await app.waitForText(text, within);
  }
}
