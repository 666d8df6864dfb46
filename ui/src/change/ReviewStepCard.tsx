import type { ChangedConnection, Health, ReviewStep, ServerCheck } from "../bindings";
import { Status } from "../shared";
import { Clashes } from "./Clashes";
import styles from "./change.module.css";
import { Difference } from "./Difference";
import { type Answer, Notes } from "./Notes";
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

  onAnswer: Answer;
}

export function ReviewStepCard({ step, connection, onAnswer }: Props) {
  const check = CHECKS[step.check];
  const [added, removed] = step.lines;
  return (
    <StepCard
      step={step}
      connection={connection}
      status={
        <>
          {added > 0 && (
            <span className={styles.lines} data-health="healthy" title="Lines added">
              +{added}
            </span>
          )}
          {removed > 0 && (
            <span className={styles.lines} data-health="failing" title="Lines removed">
              −{removed}
            </span>
          )}
          {check && <Status health={check[0]}>{check[1]}</Status>}
        </>
      }
      difference={step.diff.before || step.diff.after ? <Difference title={step.title} diff={step.diff} /> : undefined}
    >
      <Notes notes={step.notes.filter(({ level }) => level === "info")} connection={step.connection} />
      <Clashes clashes={step.clashes} onAnswer={onAnswer} />
    </StepCard>
  );
}
