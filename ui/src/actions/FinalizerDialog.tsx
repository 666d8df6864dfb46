import { useState } from "react";
import { commands } from "../bindings";
import { FailureNotice, Loading, Notice, Radio, useQuery } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";
import styles from "./actions.module.css";

export function FinalizerDialog(chosen: Chosen) {
  const { value: finalizers, failure } = useQuery(commands.finalizers, [chosen.first.reference]);
  const [name, pick] = useState<string>();
  const picked = finalizers?.find((own) => own.name === name) ?? finalizers?.[0];
  return (
    <ActionDialog
      {...chosen}
      title={`Remove a finalizer from ${chosen.first.name}`}
      size="medium"
      action={picked ? { type: "removeFinalizer", name: picked.name } : "It has no finalizer."}
    >
      <p className="muted">
        A controller removes its own finalizer when it has cleaned up. Do it by hand only if it never will.
      </p>
      <FailureNotice failure={failure} />
      {!finalizers && !failure && <Loading />}
      <fieldset className={styles.choices} aria-label="Finalizers">
        {finalizers?.map((finalizer) => (
          <label key={finalizer.name}>
            <Radio name="finalizer" checked={finalizer === picked} onChange={() => pick(finalizer.name)} />
            <strong>{finalizer.name}</strong>
            <span className="muted truncate">{finalizer.holder}</span>
          </label>
        ))}
      </fieldset>
      {picked && <Notice health="warning">{picked.risk}</Notice>}
    </ActionDialog>
  );
}
