import { useState } from "react";
import { commands } from "../bindings";
import { ScaledInFleet } from "../fleet";
import { NodeMoves, RoomForReplicas } from "../placement";
import { FailureNotice, Input, Labelled, useQuery } from "../shared";
import { ActionDialog } from "./ActionDialog";
import type { Chosen } from "./act";
import styles from "./actions.module.css";

export function ScaleDialog(chosen: Chosen) {
  const { reference, name } = chosen.first;
  const { value, failure } = useQuery(commands.replicas, [reference]);
  const now = value?.count ?? undefined;
  const [typed, setTyped] = useState<string>();
  const text = typed ?? now?.toString() ?? "";
  const replicas = /^\d{1,9}$/.test(text) ? Number(text) : undefined;
  const changed = replicas !== undefined && replicas !== now;
  return (
    <ActionDialog
      {...chosen}
      title={`Scale ${name}`}
      size="medium"
      action={changed ? { type: "scale", replicas } : "Enter another whole number."}
    >
      <FailureNotice failure={failure} />
      <Labelled label="Replicas" help={value && (now === undefined ? "Not set." : `Currently set to ${now}.`)}>
        {(control) => (
          <Input
            {...control}
            className={styles.count}
            type="number"
            min={0}
            value={text}
            onChange={(event) => setTyped(event.target.value)}
          />
        )}
      </Labelled>
      {value?.hasTemplate && now !== undefined && (
        <ScaledInFleet workload={reference} replicas={replicas ?? now}>
          {changed ? (
            <NodeMoves
              connection={reference.connection}
              changes={[{ type: "scale", kind: reference.kind, key: reference.key, replicas }]}
            />
          ) : (
            <RoomForReplicas workload={reference} />
          )}
        </ScaledInFleet>
      )}
    </ActionDialog>
  );
}
