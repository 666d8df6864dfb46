import { useState } from "react";
import { commands } from "../bindings";
import { Age, Chip, FailureNotice, Loading, Notice, Radio, useQuery } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";
import styles from "./actions.module.css";

export function RollBackDialog(chosen: Chosen) {
  const { value: revisions, failure } = useQuery(commands.revisions, [chosen.first.reference]);
  const [picked, pick] = useState<number>();
  const revision = picked ?? revisions?.find(({ current }) => !current)?.number;
  const action = revision === undefined ? "There is no earlier revision." : ({ type: "rollBack", revision } as const);
  return (
    <ActionDialog {...chosen} title={`Roll back ${chosen.first.name}`} size="medium" action={action}>
      <FailureNotice failure={failure} />
      {!revisions && !failure && <Loading />}
      {revisions && revision === undefined && <Notice>No earlier revision is kept.</Notice>}
      <fieldset className={styles.choices} aria-label="Revisions">
        {revisions?.map(({ number, images, time, cause, current }) => (
          <label key={number}>
            <Radio name="revision" disabled={current} checked={number === revision} onChange={() => pick(number)} />
            <strong>Revision {number}</strong>
            <span className="truncate">
              <code>{images.join(", ")}</code> <span className="muted">{cause}</span>
            </span>
            {current && <Chip health="healthy">Current</Chip>}
            <span className="muted">{time && <Age time={time} />}</span>
          </label>
        ))}
      </fieldset>
    </ActionDialog>
  );
}
