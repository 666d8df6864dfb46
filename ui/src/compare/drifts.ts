import { CircleHelp, Equal, EqualNot, type LucideIcon, Minus, Plus } from "lucide-react";
import type { Drift, Health } from "../bindings";

export type Drifts = Record<Drift, { word: string; health: Health; icon: LucideIcon; means: string }>;

export const DRIFTS: Drifts = {
  differs: { word: "Differs", health: "warning", icon: EqualNot, means: "Applying changes the cluster like this." },
  missing: {
    word: "Only in the files",
    health: "working",
    icon: Plus,
    means: "The cluster lacks it. Applying creates it.",
  },
  onlyThere: {
    word: "Only in the cluster",
    health: "failing",
    icon: Minus,
    means: "No file holds it. Pruning deletes it from the cluster.",
  },
  unknown: { word: "Not compared", health: "neutral", icon: CircleHelp, means: "Whether it matches is not known." },
  same: { word: "Same", health: "healthy", icon: Equal, means: "Applying it would change nothing." },
};

/** The states where two connections, of these names, are compared. */
export const driftsBetween = (source: string, target: string): Drifts => ({
  differs: { ...DRIFTS.differs, means: `Copying it to ${target} makes this change there.` },
  missing: { ...DRIFTS.missing, word: "Only here", means: `It is not in ${target}.` },
  onlyThere: { ...DRIFTS.onlyThere, word: "Only there", means: `It is in ${target}, and not in ${source}.` },
  unknown: DRIFTS.unknown,
  same: { ...DRIFTS.same, means: "Both have it, with the same fields." },
});
