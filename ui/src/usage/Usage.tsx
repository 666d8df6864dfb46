import { lazy, useState } from "react";
import { type ConnectionView, commands, type Link, type UsageChart, type UsageView } from "../bindings";
import { Contained, can, type ObjectContext, Panel, Section, servedKind, useLive } from "../shared";
import styles from "./usage.module.css";

const Plot = lazy(() => import("./Plot"));

/** Saved files use nothing, so only a running cluster is asked. */
function useUsage(connection: ConnectionView, object: Link | null) {
  const measurable = can(connection, "live") && servedKind(connection, "Pod") && servedKind(connection, "Node");
  const { value, pending } = useLive(commands.watchUsage, measurable ? [connection.id, object] : null);
  return measurable && !pending ? value : undefined;
}

export function OverviewUsage({ connection }: { connection: ConnectionView }) {
  const usage = useUsage(connection, null);
  return (
    usage && (
      <Panel title="Usage" actions={<span className="muted">{usage.scope}</span>}>
        <Charts usage={usage} />
      </Panel>
    )
  );
}

export function ObjectUsage({ connection, reference: { kind, key } }: ObjectContext) {
  return (kind === "Pod" || kind === "Node") && <MeasuredObject connection={connection} object={{ kind, key }} />;
}

function MeasuredObject({ connection, object }: { connection: ConnectionView; object: Link }) {
  const usage = useUsage(connection, object);
  return (
    usage && (
      <Section title="Usage">
        <Charts usage={usage} />
      </Section>
    )
  );
}

function Charts({ usage: { absence, charts } }: { usage: UsageView }) {
  if (!absence)
    return (
      <div className={styles.charts}>
        {charts.map((chart) => (
          <Chart key={chart.title} chart={chart} />
        ))}
      </div>
    );
  const requests = charts.flatMap(({ title, requested }) => (requested ? `${title} ${requested.text}` : []));
  return (
    <div>
      <p className="muted">{absence}</p>
      {requests.length > 0 && <p>Requested: {requests.join(" · ")}</p>}
    </div>
  );
}

function Chart({ chart }: { chart: UsageChart }) {
  const { title, points, requested, allocatable } = chart;
  const [pointedAt, setPointedAt] = useState<number | null>(null);
  const past = pointedAt === null ? undefined : points[pointedAt];
  return (
    <figure className={styles.chart}>
      <figcaption>
        <span className="muted">{title}</span>
        <strong>{(past ?? points.at(-1))?.level?.text ?? "–"}</strong>
        <span className="muted truncate">
          {past ? `at ${new Date(past.time * 1000).toLocaleTimeString()}` : allocatable && `of ${allocatable}`}
        </span>
        {requested && <span className={styles.requested}>{requested.text} requested</span>}
      </figcaption>
      <div className={styles.plot}>
        <Contained quiet>
          <Plot chart={chart} onPoint={setPointedAt} />
        </Contained>
      </div>
    </figure>
  );
}
