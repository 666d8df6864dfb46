import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";

export function DrainDialog(chosen: Chosen) {
  const { name } = chosen.first;
  return (
    <ActionDialog {...chosen} title={`Drain ${name}`} size="medium" action={{ type: "drain" }}>
      <p className="muted">
        Cordons the node and evicts its pods, waiting wherever a disruption budget says so. The pods of daemon sets and
        static pods stay.
      </p>
    </ActionDialog>
  );
}
