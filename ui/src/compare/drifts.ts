import { CircleHelp, Equal, EqualNot, type LucideIcon, Minus, Plus } from "lucide-react";
import type { Drift, Health } from "../bindings";

export const DRIFTS: Record<Drift, { word: string; health: Health; icon: LucideIcon; means: string }> = {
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

/** What each state means where two connections, of these names, are compared. */
export const meaningBetween = (source: string, target: string): Record<Drift, string> => ({
  differs: `Copying it to ${target} makes this change there.`,
  missing: `Only ${source} has it.`,
  onlyThere: `Only ${target} has it.`,
  unknown: DRIFTS.unknown.means,
  same: "Both have it, with the same fields.",
});
