import { commands, type NodeChange, type Reference } from "../bindings";
import { FailureNotice, Loading, numbered, useLive } from "../shared";
import { Notes } from "./parts";
import { Answer, NoOutcome, Outcome } from "./WhatIfOutcome";

/** What these changes would do to the pods, for a dialog that is about to make them. */
export function NodeMoves({ connection, changes }: { connection: string; changes: NodeChange[] }) {
  const { value, failure, pending } = useLive(commands.watchNodeWhatIf, [connection, changes]);
  if (failure) return <FailureNotice failure={failure} />;
  if (!value) return <Loading>Working out where the pods would go…</Loading>;
  const { result } = value;
  return result.type === "outcome" ? (
    <Outcome outcome={result.outcome} outdated={pending} />
  ) : (
    <NoOutcome result={result} />
  );
}

/** How many more replicas of a workload fit. Nothing while that is not known. */
export function RoomForReplicas({ workload: { connection, kind, key } }: { workload: Reference }) {
  const { value } = useLive(commands.watchNodeWhatIf, [connection, [{ type: "fill", kind, key }]]);
  if (value?.result.type !== "outcome") return null;
  const { answers, notes } = value.result.outcome;
  return (
    <>
      {numbered(answers).map(([key, answer]) => (
        <Answer key={key} answer={answer} />
      ))}
      <Notes notes={notes.filter(({ level }) => level === "unchecked")} />
    </>
  );
}
