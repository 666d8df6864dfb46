import { CircleCheck, CircleHelp } from "lucide-react";
import type { Overview } from "../bindings";
import { EmptyState, Loading, Notice } from "../shared";

/** Heads the list of problems: that there are none, or why there may be more. */
export function Coverage({ overview: { allGroups, groupCount } }: { overview: Overview }) {
  if (allGroups.state === "known")
    return groupCount === 0 && <EmptyState icon={CircleCheck} health="healthy" title="Nothing needs attention" />;
  if (groupCount > 0) return <Notice>There may be more. {allGroups.why}</Notice>;
  if (allGroups.state === "loading") return <Loading>{allGroups.why}</Loading>;
  return (
    <EmptyState icon={CircleHelp} title="No problem in what was read">
      {allGroups.why}
    </EmptyState>
  );
}
