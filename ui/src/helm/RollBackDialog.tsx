import { type FormEvent, useId, useState } from "react";
import { type Chosen, dismiss } from "../actions/act";
import styles from "../actions/actions.module.css";
import { commands } from "../bindings";
import { Age, Button, CellValue, Dialog, FailureNotice, Form, Loading, Radio, useQuery } from "../shared";
import { review } from "./release";

export function RollBackDialog({ first: release }: Chosen) {
  const { value: revisions, failure } = useQuery(commands.releaseRevisions, [release.reference]);
  const [picked, pick] = useState<number>();
  const revision = picked ?? revisions?.find(({ isSuggested }) => isSuggested)?.number;
  const form = useId();
  const submit = (event: FormEvent) => {
    event.preventDefault();
    if (revision === undefined) return;
    dismiss();
    review(release, { type: "rollBack", revision });
  };
  const missing = revision === undefined ? "Choose a revision." : undefined;
  const footer = (
    <>
      <Button onClick={dismiss}>Cancel</Button>
      <Button type="submit" form={form} variant="primary" unavailable={missing}>
        Review
      </Button>
    </>
  );
  const title = `Roll back ${release.name}`;
  return (
    <Dialog title={title} size="medium" connection={release.connection} onClose={dismiss} footer={footer}>
      <Form id={form} className={styles.form} onSubmit={submit}>
        <FailureNotice failure={failure} />
        {!revisions && !failure && <Loading />}
        <fieldset className={styles.choices} aria-label="Revisions">
          {revisions?.map(({ number, status, time, chart, description, canRollBackTo }) => (
            <label key={number}>
              <Radio
                name="revision"
                disabled={!canRollBackTo}
                checked={number === revision}
                onChange={() => pick(number)}
              />
              <strong>Revision {number}</strong>
              <span className="truncate" title={description}>
                <code>{chart}</code> <span className="muted">{description}</span>
              </span>
              <CellValue cell={status} />
              <span className="muted">{time && <Age time={time} />}</span>
            </label>
          ))}
        </fieldset>
      </Form>
    </Dialog>
  );
}
