import type { ChangedConnection, Health, ReviewStep, ServerCheck } from "../bindings";
import { Message } from "../form";
import { numbered, Status } from "../shared";
import { Clashes } from "./Clashes";
import styles from "./change.module.css";
import { Difference } from "./Difference";
import { type Answer, NoteRows } from "./Notes";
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
      {numbered(step.notes.filter(({ level }) => level === "info")).map(([key, { text, rows }]) => (
        <div key={key} className={styles.remark}>
          <Message text={text} />
          <NoteRows rows={rows} connection={step.connection} />
        </div>
      ))}
      <Clashes clashes={step.clashes} onAnswer={onAnswer} />
    </StepCard>
  );
}
