import { type ConnectionView, commands, type NodeChange } from "../bindings";
import { describeChange, NodeChangeForm, useChanges, WhatIfFrame } from "../placement";
import { Button, FailureNotice, Loading, Notice, Panel, useLive } from "../shared";
import { Impact } from "./Impact";
import { Warnings } from "./Preview";
import { ChartLegend } from "./ReplicaChart";

export function WhatIfScene({ connection }: { connection: ConnectionView }) {
  const [changes, setChanges] = useChanges<NodeChange>(connection.id, "fleet");
  const { value, failure } = useLive(commands.watchFleetWhatIf, [connection.id, changes]);
  const workloads =
    value?.workloads.map(({ link, kind }) => ({ link, label: `${kind} ${link.key}`, scales: true })) ?? [];
  const form = value && (
    <NodeChangeForm
      noun="cluster"
      connection={connection.id}
      choices={{ ...value, nodes: value.clusters, zones: [], workloads }}
      onAdd={(added) => setChanges([...changes, ...added])}
    />
  );
  const drainFirst = (node: string) =>
    setChanges(
      changes.flatMap((change): NodeChange[] =>
        change.type === "remove" && change.node === node ? [{ type: "drain", node }, change] : [change],
      ),
    );
  return (
    <WhatIfFrame changes={changes} onChange={setChanges} describe={describeChange} form={form}>
      <Panel title="Federated workloads" actions={changes.length > 0 && <ChartLegend />}>
        <FailureNotice failure={failure} />
        {!value && !failure && <Loading />}
        {value?.problem && <Notice health="failing">{value.problem} Remove that change.</Notice>}
        {value?.undrained.map((member) => (
          <Notice
            key={member}
            health="warning"
            action={
              <Button small onClick={() => drainFirst(member)}>
                Drain {member} first
              </Button>
            }
          >
            Removing {member} stops nothing in it. A drain moves its workloads out while KubeAdmiral still can.
          </Notice>
        ))}
        {value && !value.problem && changes.length > 0 && <Impact impact={value.impact} connection={connection.id} />}
        {value && changes.length === 0 && (
          <>
            <p className="muted">Add a change to see which workloads would move, and which would no longer fit.</p>
            <Warnings warnings={value.impact.notes} />
          </>
        )}
      </Panel>
    </WhatIfFrame>
  );
}
