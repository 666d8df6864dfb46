import type { ChangedConnection, Health, ReviewStep, ServerCheck } from "../bindings";
import { Status } from "../shared";
import { Clashes } from "./Clashes";
import { Difference } from "./Difference";
import { type Answer, Notes, Offers } from "./Notes";
import { StepCard } from "./StepCard";

const CHECKS: Record<ServerCheck, [Health, string] | undefined> = {
  passed: ["healthy", "Dry run passed"],
  refused: ["failing", "Refused"],
  held: ["warning", "Will wait"],
  deferred: ["neutral", "Checked on apply"],
  skipped: undefined,
};

interface Props {
  step: ReviewStep;
  /** Given where the change spans several. */
  connection: ChangedConnection | undefined;
  unfolded: boolean;
  onAnswer: Answer;
}

export function ReviewStepCard({ step, connection, unfolded, onAnswer }: Props) {
  const check = CHECKS[step.check];
  return (
    <StepCard
      step={step}
      connection={connection}
      status={check && <Status health={check[0]}>{check[1]}</Status>}
      unfolded={unfolded}
      difference={step.diff.before || step.diff.after ? <Difference title={step.title} diff={step.diff} /> : undefined}
    >
      <Notes notes={step.notes} connection={step.connection} />
      <Offers offers={step.offers} onAnswer={onAnswer} />
      <Clashes clashes={step.clashes} onAnswer={onAnswer} />
    </StepCard>
  );
}
