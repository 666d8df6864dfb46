import type { OverrideImpact } from "../bindings";
import { Chip, ObjectLink, Row, Section, Stack } from "../shared";
import fleet from "./fleet.module.css";
import { Lines } from "./Lines";
import { Warnings } from "./Preview";

/** Each workload whose clusters would receive something else. */
export function OverrideChanges({ impact, connection }: { impact: OverrideImpact; connection: string }) {
  return (
    <Section title="What it changes">
      <Stack>
        <p className={fleet.headline} data-health={impact.health} role="status">
          {impact.headline}
        </p>
        {impact.changes.length > 0 && (
          <ul className={fleet.moves} aria-label="Changed workloads">
            {impact.changes.map(({ subject, health, outcome, copies, problems }) => (
              <li key={`${subject.link.kind} ${subject.link.key}`}>
                <Row className={fleet.moveHeading}>
                  <ObjectLink link={subject.link} connection={connection}>
                    {subject.name}
                  </ObjectLink>
                  <span className="muted">{[subject.kind, subject.namespace].filter(Boolean).join(" in ")}</span>
                  <Chip health={health}>{outcome}</Chip>
                </Row>
                <Warnings warnings={problems} />
                {copies.map(({ clusters, lines }) => (
                  <Stack key={clusters} gap={1}>
                    <strong>{clusters}</strong>
                    <Lines lines={lines} connection={connection} />
                  </Stack>
                ))}
              </li>
            ))}
          </ul>
        )}
      </Stack>
    </Section>
  );
}
