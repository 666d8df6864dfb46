import { useState } from "react";
import type { FleetReceived, Follower, ReceivedCopy } from "../bindings";
import { Button, CellValue, plural, Row, Section, Stack } from "../shared";
import fleet from "./fleet.module.css";
import { cellText, isChanged, Lines } from "./Lines";
import { Warnings } from "./Preview";
import styles from "./received.module.css";

interface Props {
  received: FleetReceived;
  connection: string;
  /** For Review, which may show several workloads. */
  named?: boolean | undefined;
}

export function Received({ received, connection, named }: Props) {
  const { subject, copies, hidden, withheld, followers } = received;
  const [whole, setWhole] = useState(false);
  const of = named ? ` of ${subject.name}` : "";
  const toggle = (
    <Button small onClick={() => setWhole(!whole)}>
      {whole ? "Changes only" : "Whole object"}
    </Button>
  );
  return (
    <>
      {(copies.length > 0 || withheld) && (
        <Section title={`What each cluster receives${of}`} actions={copies.length > 0 && toggle}>
          <Stack>
            {withheld && <p>{withheld}</p>}
            {copies.map((copy) => (
              <Copy key={copy.clusters} copy={copy} connection={connection} whole={whole} />
            ))}
            {hidden > 0 && <p className="muted">And {plural(hidden, "more cluster")}.</p>}
          </Stack>
        </Section>
      )}
      {followers.length > 0 && (
        <Section title={`Followers${of}`}>
          <ul className={styles.followers}>
            {followers.map((follower) => (
              <FollowerItem
                key={`${follower.kind} ${cellText(follower.link)}`}
                follower={follower}
                connection={connection}
              />
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}

function Copy({ copy, connection, whole }: { copy: ReceivedCopy; connection: string; whole: boolean }) {
  const { clusters, replicas, status, lines, notes } = copy;
  return (
    <figure className={styles.copy} aria-label={clusters}>
      <Row className={styles.heading}>
        <strong>{clusters}</strong>
        <span className="muted">{replicas}</span>
        <CellValue cell={status} />
      </Row>
      {!whole && !lines.some(isChanged) && <p className={fleet.aside}>The template, unchanged.</p>}
      <Lines lines={lines} connection={connection} whole={whole} />
      <Warnings warnings={notes} />
    </figure>
  );
}

function FollowerItem({ follower, connection }: { follower: Follower; connection: string }) {
  return (
    <li>
      <Row className={styles.heading}>
        <CellValue cell={follower.link} connection={connection} />
        <span className="muted">{follower.kind}</span>
        <CellValue cell={follower.status} />
      </Row>
      {follower.problem && <p className={fleet.aside}>{follower.problem}</p>}
    </li>
  );
}
