import { type ConnectionView, commands, type Fullness, type NodeChange, type NodeLoad } from "../bindings";
import { Bar, count, FailureNotice, Loading, Notice, Panel, Spinner, Status, useLive } from "../shared";
import { describeChange, NodeChangeForm } from "./NodeChangeForm";
import { Moves } from "./NodeMoves";
import { isProminent, Notes } from "./parts";
import { useChanges, WhatIfFrame } from "./WhatIfFrame";
import styles from "./whatIf.module.css";

export function NodeScene({ connection }: { connection: ConnectionView }) {
  const [changes, setChanges] = useChanges<NodeChange>(connection.id, "nodes");
  const { value, failure, pending } = useLive(commands.watchNodeWhatIf, [connection.id, changes]);
  const outcome = value?.outcome;
  const form = value && <NodeChangeForm view={value} onAdd={(change) => setChanges([...changes, change])} />;
  return (
    <WhatIfFrame changes={changes} onChange={setChanges} describe={describeChange} form={form}>
      <Panel title="Pods" actions={pending && value && <Spinner />}>
        <FailureNotice failure={failure} />
        {!value && !failure && <Loading />}
        {value?.refusal && <Notice health="failing">{value.refusal}. Take that change back.</Notice>}
        {outcome && changes.length > 0 && <Moves outcome={outcome} connection={connection.id} />}
        {outcome && changes.length === 0 && (
          <>
            <p className="muted">Suppose a change to see which pods would move, and which would no longer fit.</p>
            <Notes notes={outcome.notes.filter(isProminent)} />
          </>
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

function Gauge({ label, fullness: { now, previewed, caption } }: { label: string; fullness: Fullness }) {
  return (
    <Bar percent={previewed}>
      <span className={styles.split} title={caption}>
        <span className="muted">{label}</span>
        {shift(now, previewed)}%
      </span>
    </Bar>
  );
}
