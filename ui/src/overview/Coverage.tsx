import { CircleCheck, CircleHelp } from "lucide-react";
import type { Overview } from "../bindings";
import { EmptyState, Loading, Notice } from "../shared";

/** Heads the list of concerns: that there are none, or why there may be more. */
export function Coverage({ overview: { allConcerns, concernCount } }: { overview: Overview }) {
  if (allConcerns.state === "known")
    return concernCount === 0 && <EmptyState icon={CircleCheck} health="healthy" title="Nothing needs attention" />;
  if (concernCount > 0) return <Notice>There may be more. {allConcerns.why}</Notice>;
  if (allConcerns.state === "loading") return <Loading>{allConcerns.why}</Loading>;
  return (
    <EmptyState icon={CircleHelp} title="No problem in what was read">
      {allConcerns.why}
    </EmptyState>
  );
}
