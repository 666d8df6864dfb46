import { useState } from "react";
import { create } from "zustand";
import { commands, type RolloutRevision } from "../bindings";
import { Difference } from "../change";
import {
  Button,
  Dialog,
  FailureNotice,
  Labelled,
  Loading,
  moment,
  Notice,
  type ObjectContext,
  Select,
  Stack,
  useQuery,
} from "../shared";
import styles from "./timeline.module.css";

const useCompared = create<{ workload?: ObjectContext }>(() => ({}));

export const compareRevisionsOf = (workload: ObjectContext) => useCompared.setState({ workload });

const close = () => useCompared.setState({ workload: undefined });

export function CompareRevisions() {
  const { workload } = useCompared();
  return workload && <RevisionsDialog {...workload} />;
}

function RevisionsDialog({ connection, reference, name }: ObjectContext) {
  const { value: revisions, failure } = useQuery(commands.revisions, [reference]);
  const [picked, pick] = useState<{ from?: RolloutRevision; to?: RolloutRevision }>({});
  const { from = revisions?.[1], to = revisions?.[0] } = picked;
  const compared = useQuery(commands.compareRevisions, from && to ? [reference, from.number, to.number] : null);
  const diff = compared.pending ? undefined : compared.value;
  return (
    <Dialog
      title={`Revisions of ${name}`}
      size="large"
      connection={connection}
      onClose={close}
      footer={<Button onClick={close}>Close</Button>}
    >
      <Stack>
        <FailureNotice failure={failure ?? compared.failure} />
        {revisions && revisions.length < 2 && (
          <Notice>{to ? `Only revision ${to.number}` : "No revision"} is kept, so there is nothing to compare.</Notice>
        )}
        {revisions && from && to && (
          <div className={styles.revisions}>
            <RevisionPicker label="From" revisions={revisions} chosen={from} choose={(from) => pick({ from, to })} />
            <RevisionPicker label="To" revisions={revisions} chosen={to} choose={(to) => pick({ from, to })} />
          </div>
        )}
        {((!revisions && !failure) || compared.pending) && <Loading />}
        {diff &&
          (diff.before === diff.after ? (
            <Notice>Their pod templates are the same.</Notice>
          ) : (
            <div className={styles.template}>
              <Difference title="Pod template" diff={diff} />
            </div>
          ))}
      </Stack>
    </Dialog>
  );
}

interface PickerProps {
  label: string;
  revisions: RolloutRevision[];
  chosen: RolloutRevision;
  choose: (revision: RolloutRevision | undefined) => void;
}

function RevisionPicker({ label, revisions, chosen, choose }: PickerProps) {
  const help = [chosen.time && `First rolled out ${moment(chosen.time)}.`, chosen.cause].filter(Boolean).join(" ");
  return (
    <Labelled label={label} help={help}>
      {(control) => (
        <Select {...control} value={chosen.number} onChange={(event) => choose(revisions[event.target.selectedIndex])}>
          {revisions.map(({ number, images, current }) => (
            <option key={number} value={number}>
              {`Revision ${number}${current ? " (current)" : ""}: ${images.join(", ")}`}
            </option>
          ))}
        </Select>
      )}
    </Labelled>
  );
}
