import { ChartLine } from "lucide-react";
import { lazy, useState } from "react";
import type { FlowJobView, MetricChart, MetricValue, TaskId } from "../bindings";
import { Contained, EmptyState, Loading, Notice, numbered, Section, SimpleTable } from "../shared";
import { colourOf, shortly } from "./curves";
import styles from "./fateflow.module.css";
import { partyTitle, taskTitle } from "./kinds";

const MetricPlot = lazy(() => import("./MetricPlot"));

export function JobMetrics({ view: { metrics, metricsFailure }, isActive }: { view: FlowJobView; isActive: boolean }) {
  if (!metrics) return <Loading />;
  const charts = metrics.flatMap(({ task, metrics }) => metrics.charts.map((chart) => ({ task, chart })));
  const row = ({ of, name, value }: MetricValue) => [name, of, <strong key="value">{value}</strong>];
  const order = ({ component }: TaskId) => metrics.findIndex(({ task }) => task.component === component);
  // The last components, such as an evaluation, have the results that a job is run for.
  const rows = metrics
    .toSorted((a, b) => order(b.task) - order(a.task))
    .flatMap(({ task, metrics }) => metrics.values.map((it) => [task.component, partyTitle(task.party), ...row(it)]));
  return (
    <>
      {metricsFailure && <Notice health="warning">Some metrics could not be read. {metricsFailure.message}</Notice>}
      {metrics.length === 0 && !metricsFailure && (
        <EmptyState icon={ChartLine} title={isActive ? "No metrics yet" : "No metrics"}>
          Each party keeps its own. Where a job has an arbiter, the training loss is the arbiter's.
        </EmptyState>
      )}
      {charts.length > 0 && (
        <div className={styles.charts}>
          {numbered(charts).map(([key, { task, chart }]) => (
            <Chart key={key} chart={chart} of={taskTitle(task)} />
          ))}
        </div>
      )}
      {rows.length > 0 && (
        <Section title="Results">
          <SimpleTable label="Results" columns={["Component", "Party", "Metric", "Of", "Value"]} rows={rows} />
        </Section>
      )}
    </>
  );
}

function Chart({ chart, of }: { chart: MetricChart; of: string }) {
  const [pointed, setPointed] = useState<number | null>(null);
  const at = pointed ?? chart.steps.length - 1;
  return (
    <figure className={styles.chart}>
      <figcaption>
        <strong>{chart.title}</strong> <span className="muted">{of}</span>
      </figcaption>
      <div className={styles.plot}>
        <Contained>
          <MetricPlot chart={chart} onPoint={setPointed} />
        </Contained>
      </div>
      <ul className={styles.legend}>
        <li className="muted">
          {chart.axis || "step"} {shortly(chart.steps[at])}
        </li>
        {numbered(chart.curves).map(([key, { name, values }], position) => (
          <li key={key}>
            <i style={{ background: `var(${colourOf(position)})` }} />
            {name || chart.title} <strong>{shortly(values[at])}</strong>
          </li>
        ))}
      </ul>
    </figure>
  );
}
