import { Check, X } from "lucide-react";
import type { ClusterVerdict, FleetTrace } from "../bindings";
import { plural } from "../shared";
import styles from "./trace.module.css";

export function TraceTable({ trace }: { trace: FleetTrace }) {
  const { filters, scores, rows, hidden } = trace;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
    <section className={styles.frame} tabIndex={0} aria-label="Verdicts and scores">
      <table className={styles.trace}>
        <thead>
          <tr className={styles.stages}>
            <td />
            {filters.length > 0 && <th colSpan={filters.length}>Filters</th>}
            <th colSpan={scores.length + 1}>Scores</th>
          </tr>
          <tr className={styles.plugins}>
            <th scope="col">Cluster</th>
            {[...filters, ...scores, { name: "The plain sum", title: "Total" }].map(({ name, title }, position) => (
              <th key={position < filters.length ? name : `score ${name}`} scope="col" title={name}>
                <span>{title}</span>
              </th>
            ))}
          </tr>
        </thead>
        {rows.map((row) => (
          <Verdict key={row.cluster} row={row} trace={trace} />
        ))}
      </table>
      {hidden > 0 && <p className="muted">And {plural(hidden, "more cluster")}.</p>}
    </section>
  );
}

function Verdict({ row, trace: { filters, scores } }: { row: ClusterVerdict; trace: FleetTrace }) {
  return (
    <tbody data-selected={row.selected}>
      <tr>
        <th scope="row" title={row.cluster}>
          {row.cluster}
        </th>
        {filters.map(({ name }, position) => (
          <td key={name} data-health={position === row.passed ? "failing" : "healthy"}>
            {position < row.passed && <Check role="img" aria-label="passed" />}
            {position === row.passed && <X role="img" aria-label="rejected" />}
          </td>
        ))}
        {scores.map(({ name }, position) => (
          <td key={name} className={styles.score}>
            {row.scores[position]}
          </td>
        ))}
        <td className={styles.total}>{row.total}</td>
      </tr>
      {row.note && (
        <tr>
          <td colSpan={filters.length + scores.length + 2} className={styles.note}>
            {row.note}
          </td>
        </tr>
      )}
    </tbody>
  );
}
