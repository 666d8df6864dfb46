import type { ReplicaBar, ReplicaBars } from "../bindings";
import { CellValue, count, plural } from "../shared";
import styles from "./fleet.module.css";

function figure({ now, previewed }: ReplicaBar, counted: boolean) {
  if (!counted) return now === previewed ? "stays" : now === null ? "added" : "removed";
  return now === previewed ? count(now ?? 0) : `${count(now ?? 0)} → ${count(previewed ?? 0)}`;
}

/** A bar for each cluster: what stays, then what the preview adds or takes away. */
export function ReplicaChart({ replicas: { bars, counted, hidden }, label }: { replicas: ReplicaBars; label: string }) {
  if (bars.length === 0) return null;
  const most = Math.max(1, ...bars.flatMap((bar) => [bar.now ?? 0, bar.previewed ?? 0]));
  const share = (replicas: number) => ({ width: `${(100 * Math.max(0, replicas)) / most}%` });
  return (
    <div>
      <ul className={styles.chart} aria-label={label}>
        {bars.map((bar) => {
          const [now, previewed] = [bar.now ?? 0, bar.previewed ?? 0];
          return (
            <li key={bar.cluster}>
              <span className="truncate" title={bar.cluster}>
                {bar.cluster}
              </span>
              <span className={styles.track} aria-hidden>
                <span className={styles.kept} style={share(Math.min(now, previewed))} />
                <span
                  className={previewed > now ? styles.added : styles.removed}
                  style={share(Math.abs(previewed - now))}
                />
              </span>
              <strong>{figure(bar, counted)}</strong>
              <span className="muted">{bar.ready !== null && `${count(bar.ready)} ready`}</span>
              {bar.problem && (
                <span className={styles.problem}>
                  <CellValue cell={bar.problem} />
                </span>
              )}
            </li>
          );
        })}
      </ul>
      {hidden > 0 && <p className="muted">And {plural(hidden, "more cluster")}.</p>}
    </div>
  );
}

export function ChartLegend() {
  return (
    <span className={styles.legend} aria-hidden>
      <span className={styles.kept} /> stays <span className={styles.added} /> added <span className={styles.removed} />{" "}
      removed
    </span>
  );
}
