import { useState } from "react";
import { type Chosen, dismiss } from "../actions/act";
import { commands, type ReleaseRevision } from "../bindings";
import { Difference } from "../change";
import { Button, Dialog, FailureNotice, Labelled, Loading, Notice, Select, Stack, Switch, useQuery } from "../shared";
import styles from "./helm.module.css";

export function CompareDialog({ first: { reference, name, connection } }: Chosen) {
  const listed = useQuery(commands.releaseRevisions, [reference]);
  const revisions = listed.value?.filter(({ isReadable }) => isReadable);
  const [picked, pick] = useState<{ from?: number; to?: number }>({});
  const [showsSecrets, showSecrets] = useState(false);
  const to = picked.to ?? revisions?.[0]?.number;
  const from = picked.from ?? revisions?.[1]?.number ?? null;
  const compared = useQuery(commands.releaseDifference, to === undefined ? null : [reference, from, to, showsSecrets]);
  // An earlier answer may hold the secrets that have just been hidden.
  const diff = compared.pending ? undefined : compared.value;
  const failure = listed.failure ?? compared.failure;
  const footer = <Button onClick={dismiss}>Close</Button>;
  return (
    <Dialog title={`Revisions of ${name}`} size="large" connection={connection} onClose={dismiss} footer={footer}>
      <Stack>
        <div className={styles.fields}>
          {revisions && from !== null && to !== undefined && (
            <>
              <Picker label="From" revisions={revisions} value={from} onChange={(from) => pick({ from, to })} />
              <Picker label="To" revisions={revisions} value={to} onChange={(to) => pick({ from, to })} />
            </>
          )}
          <Switch checked={showsSecrets} onChange={showSecrets}>
            Show values and secrets
          </Switch>
        </div>
        <FailureNotice failure={failure} />
        {revisions?.length === 0 && <Notice health="warning">No revision of this release can be read.</Notice>}
        {revisions?.length === 1 && (
          <Notice>Revision {to} has no other to be compared with, so it is shown whole.</Notice>
        )}
        {!failure && (listed.pending || compared.pending) && <Loading />}
        {diff && diff.before === diff.after && <Notice>The two have the same chart, values, notes and objects.</Notice>}
        {diff && diff.before !== diff.after && (
          <div className={styles.frame}>
            <Difference title={`Revision ${to}`} diff={diff} />
          </div>
        )}
      </Stack>
    </Dialog>
  );
}

interface PickerProps {
  label: string;
  revisions: ReleaseRevision[];
  value: number;
  onChange: (revision: number) => void;
}

function Picker({ label, revisions, value, onChange }: PickerProps) {
  return (
    <Labelled label={label}>
      {(control) => (
        <Select {...control} value={value} onChange={(event) => onChange(Number(event.target.value))}>
          {revisions.map(({ number, chart }) => (
            <option key={number} value={number}>
              {chart ? `Revision ${number}: ${chart}` : `Revision ${number}`}
            </option>
          ))}
        </Select>
      )}
    </Labelled>
  );
}
