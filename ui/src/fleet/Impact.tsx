import type { FleetImpact, FleetMove } from "../bindings";
import { Chip, ObjectLink, Row, Stack } from "../shared";
import styles from "./fleet.module.css";
import { Warnings } from "./Preview";
import { ReplicaChart } from "./ReplicaChart";

export function Impact({ impact, connection }: { impact: FleetImpact; connection: string }) {
  const { headline, health, moves, held, notes } = impact;
  const card = (move: FleetMove, moving: boolean) => (
    <Move
      key={`${move.subject.link.kind} ${move.subject.link.key}`}
      move={move}
      moving={moving}
      connection={connection}
    />
  );
  return (
    <Stack>
      <p className={styles.headline} data-health={health} role="status">
        {headline}
      </p>
      <Warnings warnings={notes} />
      {moves.length + held.length > 0 && (
        <ul className={styles.moves} aria-label="Affected workloads">
          {moves.map((move) => card(move, true))}
          {held.map((move) => card(move, false))}
        </ul>
      )}
    </Stack>
  );
}

function Move({ move, moving, connection }: { move: FleetMove; moving: boolean; connection: string }) {
  const { subject, replicas, acts, when, warnings } = move;
  return (
    <li>
      <Row className={styles.moveHeading}>
        <ObjectLink link={subject.link} connection={connection}>
          {subject.name}
        </ObjectLink>
        <span className="muted">{[subject.kind, subject.namespace].filter(Boolean).join(" in ")}</span>
        {moving ? (
          <Chip health={acts ? "working" : "warning"}>{acts ? "Moves now" : "Moves later"}</Chip>
        ) : (
          <Chip>Stays</Chip>
        )}
      </Row>
      {moving && <ReplicaChart replicas={replicas} label={`Replicas of ${subject.name}`} />}
      {moving && <p className={styles.aside}>{when}</p>}
      <Warnings warnings={warnings} />
    </li>
  );
}
