import type { Tile } from "../bindings";
import { HealthBar, href, Spinner, Status, tablePlace, tally } from "../shared";
import styles from "./overview.module.css";

/** One kind's total and health, as a link to its table. */
export function HealthTile({ connection, tile }: { connection: string; tile: Tile }) {
  const { kind, title, total, loading, health, worst, status } = tile;
  return (
    <li>
      <a className={styles.tile} href={href(tablePlace(connection, kind))} aria-busy={loading}>
        <span className="muted truncate">{title}</span>
        <strong>
          {total.atLeast === 0 ? "–" : tally(total)} {loading && <Spinner />}
        </strong>
        <HealthBar counts={health} />
        <small title={status}>
          {worst === "neutral" && health.length === 0 ? (
            <span className="muted">{status}</span>
          ) : (
            <Status health={worst}>{status}</Status>
          )}
        </small>
      </a>
    </li>
  );
}
