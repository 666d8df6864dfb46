import type { FleetNote, FleetPreview } from "../bindings";
import { CellValue, Notice, Row, Section, Stack, Status } from "../shared";
import styles from "./fleet.module.css";
import { ChartLegend, ReplicaChart } from "./ReplicaChart";
import { TraceTable } from "./TraceTable";

export function Warnings({ warnings }: { warnings: FleetNote[] }) {
  return warnings.map(({ health, message }) => (
    <Notice key={message} health={health}>
      {message}
    </Notice>
  ));
}

interface Props {
  preview: FleetPreview;
  title?: string;
  /** For Review: leaves out the cluster × plugin table, and the warnings, which the verdict has. */
  brief?: boolean;
}

export function Preview({ preview, title = "Fleet placement", brief }: Props) {
  const { headline, health, policy, propagation, replicas, drift, warnings, trace } = preview;
  const moves = replicas.bars.some((bar) => bar.now !== bar.previewed);
  return (
    <Section title={title} actions={moves && <ChartLegend />}>
      <Stack>
        <div>
          <p className={styles.headline} data-health={health} role="status">
            {headline}
          </p>
          <Row gap={3} className="muted">
            {policy && (
              <p>
                Policy <CellValue cell={policy} />
              </p>
            )}
            {propagation ? (
              <CellValue cell={propagation} />
            ) : (
              policy && <Status health="neutral">Not scheduled yet</Status>
            )}
          </Row>
        </div>
        <ReplicaChart replicas={replicas} label="Replicas now and previewed" />
        {!brief && <Warnings warnings={warnings} />}
        {drift.map((reason) => (
          <p key={reason} className={styles.aside}>
            {reason}
          </p>
        ))}
        {trace && !brief && <TraceTable trace={trace} />}
      </Stack>
    </Section>
  );
}
