import { CircleHelp } from "lucide-react";
import type { ReactNode } from "react";
import type { ConnectionGap, Count } from "../bindings";
import { EmptyState, Loading } from "../shared";

interface Props {
  total: Count;
  gaps: ConnectionGap[];
  /** What may be said where some connection was not read. */
  otherwise: string;
  children: ReactNode;
}

/** An empty result. Its children are shown only if every connection was read in full. */
export function Nothing({ total, gaps, otherwise, children }: Props) {
  if (total.exactly !== undefined) return children;
  if (gaps.some(({ cause }) => cause === "waiting")) return <Loading>Nothing so far…</Loading>;
  return (
    <EmptyState icon={CircleHelp} title={otherwise}>
      The connections named above were not read in full.
    </EmptyState>
  );
}
