import type { ReactNode } from "react";
import { commands, type Reference } from "../bindings";
import { FailureNotice, Loading, useConnection, useLive } from "../shared";
import { LiveFits } from "./Fits";
import { hostsFleet } from "./kinds";
import { Preview, Warnings } from "./Preview";

interface Props {
  workload: Reference;
  replicas: number;
  /** What to show instead for a workload that runs on the connection's own nodes. */
  children: ReactNode;
}

/** Where a federated workload would go with this many replicas, and whether they fit there. */
export function ScaledInFleet({ workload, replicas, children }: Props) {
  const isHost = hostsFleet(useConnection(workload.connection));
  const { value, failure } = useLive(commands.watchFleetScaled, isHost ? [workload, replicas] : null);
  if (!isHost || value === null) return children;
  if (failure) return <FailureNotice failure={failure} />;
  if (!value) return <Loading>Working out where the pods would go…</Loading>;
  return (
    <>
      <Preview preview={value} brief />
      <Warnings warnings={value.warnings} />
      <LiveFits subject={{ type: "scaled", reference: workload, replicas }} />
    </>
  );
}
