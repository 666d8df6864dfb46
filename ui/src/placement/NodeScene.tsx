import { ArrowRight } from "lucide-react";
import {
  type ConnectionView,
  commands,
  type Fullness,
  type NodeChange,
  type NodeLoad,
  type WhatIfReview,
} from "../bindings";
import { openReview } from "../change";
import { Bar, Button, count, FailureNotice, Loading, lockReason, Panel, Spinner, Status, useLive } from "../shared";
import { describeChange, NodeChangeForm } from "./NodeChangeForm";
import { useChanges, WhatIfFrame, withChanges } from "./WhatIfFrame";
import { NoOutcome, Outcome } from "./WhatIfOutcome";
import styles from "./whatIf.module.css";

/** The What-if page's scene for nodes and the pods on them. */
export function NodeScene({ connection }: { connection: ConnectionView }) {
  const [changes, setChanges] = useChanges<NodeChange>(connection.id, "nodes");
  const { value, failure, pending } = useLive(commands.watchNodeWhatIf, [connection.id, changes]);
  const outcome = value?.result.type === "outcome" ? value.result.outcome : undefined;
  const form = value?.choices ? (
    <NodeChangeForm
      connection={connection.id}
      choices={value.choices}
      onAdd={(added) => setChanges(withChanges(changes, added))}
    />
  ) : (
    <p className="muted">A what-if starts from a list of nodes.</p>
  );
  const footer = value?.review && changes.length > 0 && (
    <SendToReview connection={connection} review={value.review} pending={pending} onApplied={() => setChanges([])} />
  );
  return (
    <WhatIfFrame changes={changes} onChange={setChanges} describe={describeChange} form={value && form} footer={footer}>
      <Panel title="Outcome" actions={pending && value && <Spinner />}>
        <FailureNotice failure={failure} />
        {!value && !failure && <Loading />}
        {value && <NoOutcome result={value.result} advice="Remove that change." />}
        {outcome && changes.length > 0 && <Outcome outcome={outcome} connection={connection.id} outdated={pending} />}
        {outcome && changes.length === 0 && (
          <p className="muted">
            Add a change to see which pods would move and which would no longer fit, or ask how much room is left.
            Changes add up.
          </p>
        )}
      </Panel>
      {outcome && outcome.nodes.length > 0 && (
        <Panel title="Nodes">
          <ul className={styles.loads} aria-label="Requests on each node">
            {outcome.nodes.map((node) => (
              <Load key={node.name} node={node} />
            ))}
          </ul>
          {outcome.unlistedNodes > 0 && <p className="muted">{count(outcome.unlistedNodes)} more are not listed.</p>}
        </Panel>
      )}
    </WhatIfFrame>
  );
}

interface SendProps {
  connection: ConnectionView;
  review: WhatIfReview;
  /** The review is still that of earlier changes. */
  pending: boolean;
  onApplied: () => void;
}

function SendToReview({ connection, review, pending, onApplied }: SendProps) {
  if (review.type === "impossible") return <p className={styles.remark}>{review.reason}</p>;
  return (
    <Button
      variant="primary"
      icon={ArrowRight}
      busy={pending}
      unavailable={lockReason(connection)}
      onClick={() => openReview(() => commands.proposeWhatIf(connection.id, review.changes), { onApplied })}
    >
      Review this change
    </Button>
  );
}

function Load({ node }: { node: NodeLoad }) {
  const { name, zone, state, health, changed, podsNow, pods, cpu, memory } = node;
  return (
    <li data-changed={changed}>
      <div className={styles.split}>
        <strong className="truncate" title={name}>
          {name}
        </strong>
        <Status health={health}>{state}</Status>
      </div>
      <div className={styles.split}>
        <small className="muted truncate">{zone}</small>
        <small>Pods {shift(podsNow, pods)}</small>
      </div>
      <Gauge label="CPU" fullness={cpu} />
      <Gauge label="Memory" fullness={memory} />
    </li>
  );
}

const shift = (now: number, previewed: number) => (now === previewed ? `${now}` : `${now} → ${previewed}`);

function Gauge({ label, fullness: { now, previewed, health, caption } }: { label: string; fullness: Fullness }) {
  return (
    <Bar percent={previewed} health={health}>
      <span className={styles.split} title={caption}>
        <span className="muted">{label}</span>
        {shift(now, previewed)}%
      </span>
    </Bar>
  );
}
