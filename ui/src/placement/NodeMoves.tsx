import { commands, type Health, type NodeChange, type NodeWhatIf, type PodFate } from "../bindings";
import { count, FailureNotice, Loading, Notice, ObjectLink, SimpleTable, Stack, Status, useLive } from "../shared";
import { isProminent, Notes } from "./parts";
import styles from "./placement.module.css";

const FATES: Record<PodFate, [Health, string]> = {
  pending: ["failing", "Does not fit"],
  lost: ["failing", "Lost"],
  stranded: ["warning", "Stays for now"],
  returns: ["warning", "Comes back"],
  moves: ["working", "Moves"],
  starts: ["healthy", "Starts"],
  stops: ["neutral", "Stops"],
};

/** What these changes would do to the pods, for a dialog that is about to make them. */
export function NodeMoves({ connection, changes }: { connection: string; changes: NodeChange[] }) {
  const { value, failure } = useLive(commands.watchNodeWhatIf, [connection, changes]);
  if (failure) return <FailureNotice failure={failure} />;
  if (!value) return <Loading>Working out where the pods would go…</Loading>;
  return value.outcome ? <Moves outcome={value.outcome} /> : <Notice health="failing">{value.refusal}</Notice>;
}

/** With `connection`, each pod links to its details. */
export function Moves({ outcome, connection }: { outcome: NodeWhatIf; connection?: string }) {
  const { headline, health, moves, unlistedMoves, notes } = outcome;
  const rows = moves.map(({ namespace, name, key, fate, from, to, reason }) => [
    <div key="pod" className={styles.pod}>
      {key && connection ? (
        <ObjectLink connection={connection} link={{ kind: "Pod", key }}>
          {name}
        </ObjectLink>
      ) : (
        name
      )}
      <p className={styles.note}>{namespace}</p>
    </div>,
    <Status key="fate" health={FATES[fate][0]}>
      {FATES[fate][1]}
    </Status>,
    <div key="where">
      {[from, to].filter(Boolean).join(" → ")}
      <p className={styles.note}>{reason}</p>
    </div>,
  ]);
  return (
    <Stack gap={2}>
      <Notice health={health}>
        <strong>{headline}</strong>
      </Notice>
      <Notes notes={notes.filter(isProminent)} />
      {rows.length > 0 && <SimpleTable label="Pods" columns={["Pod", "Outcome", "Node"]} rows={rows} />}
      {unlistedMoves > 0 && <p className={styles.note}>{count(unlistedMoves)} more are not listed.</p>}
      <Notes notes={notes.filter((note) => !isProminent(note))} />
    </Stack>
  );
}
