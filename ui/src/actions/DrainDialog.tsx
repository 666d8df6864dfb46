import { NodeMoves } from "../placement";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";

export function DrainDialog(chosen: Chosen) {
  const { name, connection } = chosen.first;
  return (
    <ActionDialog {...chosen} title={`Drain ${name}`} size="medium" action={{ type: "drain" }}>
      <p className="muted">
        Cordons the node and evicts its pods, waiting wherever a disruption budget says so. The pods of daemon sets and
        static pods stay.
      </p>
      <NodeMoves connection={connection.id} changes={[{ type: "drain", node: name }]} />
    </ActionDialog>
  );
}
