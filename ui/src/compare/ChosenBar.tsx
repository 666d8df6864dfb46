import { FileInput, Upload } from "lucide-react";
import { useState } from "react";
import { type ComparedObject, type CompareSummary, type ConnectionView, commands } from "../bindings";
import { openReview } from "../change";
import { Button, Checkbox, count, lockReason, useConnection } from "../shared";
import { CopyButtons } from "./CopyButtons";
import styles from "./compare.module.css";

interface Props {
  summary: CompareSummary;
  chosen: ComparedObject[];
  source: ConnectionView;
  target: string;
  onClear: () => void;
}

/** What can be done with the ticked objects. With none, it says where other objects were looked for. */
export function ChosenBar({ summary, chosen, source, target, onClear }: Props) {
  const cluster = useConnection(target);
  if (chosen.length === 0) return <p className={`${styles.footer} muted`}>{summary.scope}</p>;
  return (
    <div className={styles.footer} role="toolbar" aria-label="Selected objects">
      <strong>{count(chosen.length)} selected</strong>
      <Button small variant="ghost" className={styles.clear} onClick={onClear}>
        Clear selection
      </Button>
      {summary.between ? (
        <CopyButtons comparison={summary.id} objects={chosen} source={source} target={cluster} counted />
      ) : (
        <FileButtons summary={summary} chosen={chosen} source={source} target={target} />
      )}
    </div>
  );
}

function FileButtons({ summary, chosen, source, target }: Omit<Props, "onClear">) {
  const [force, setForce] = useState(false);
  const cluster = useConnection(target);
  const ids = (objects: ComparedObject[]) => objects.map(({ id }) => id);
  const takeable = chosen.filter(({ canTake }) => canTake);
  const prunes = chosen.filter(({ drift }) => drift === "onlyThere").length;
  const applies = chosen.length - prunes;
  const label = applies
    ? `Apply ${count(applies)}${prunes ? ` and prune ${count(prunes)}` : ""}…`
    : `Prune ${count(prunes)}…`;
  return (
    <>
      {chosen.some(({ drift }) => drift === "differs") && (
        <Checkbox checked={force} onChange={setForce}>
          Overwrite fields that others set
        </Checkbox>
      )}
      {takeable.length > 0 && (
        <Button
          small
          icon={FileInput}
          unavailable={lockReason(source)}
          onClick={() => openReview(() => commands.proposeTake(summary.id, ids(takeable)))}
        >
          Take {count(takeable.length)} into the files…
        </Button>
      )}
      <Button
        small
        variant="primary"
        icon={Upload}
        unavailable={cluster && lockReason(cluster)}
        onClick={() => openReview(() => commands.proposeCompared(summary.id, ids(chosen), force))}
      >
        {label}
      </Button>
    </>
  );
}
