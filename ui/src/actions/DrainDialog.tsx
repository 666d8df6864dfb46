import { NodeMoves } from "../placement";
import { count } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";

/** Shows where the pods of one or more nodes would go, before the drain's review. */
export function DrainDialog(chosen: Chosen) {
  const { name, connection } = chosen.first;
  const nodes = chosen.objects.map((node) => node.name);
  const several = nodes.length > 1;
  return (
    <ActionDialog
      {...chosen}
      title={several ? `Drain ${count(nodes.length)} nodes` : `Drain ${name}`}
      size="medium"
      action={{ type: "drain" }}
    >
      <p className="muted">
        {several ? `Cordons ${nodes.join(", ")}, then evicts their pods` : "Cordons the node and evicts its pods"},
        waiting wherever a disruption budget says so. The pods of daemon sets and static pods stay.
      </p>
      <NodeMoves connection={connection.id} changes={nodes.map((node) => ({ type: "drain", node }))} />
    </ActionDialog>
  );
}
