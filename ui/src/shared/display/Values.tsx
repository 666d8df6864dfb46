import clsx from "clsx";
import { createContext, Fragment, type ReactNode, useContext } from "react";
import { type CellView, commands, type Fact, type Health, type HealthCount, type Link } from "../../bindings";
import { href, objectPlace, usePlace } from "../place";
import { count } from "../text";
import { Age } from "./Age";
import styles from "./display.module.css";
import { attempt } from "./Toasts";

export const HEALTH_WORDS: Record<Health, string> = {
  failing: "failing",
  warning: "degraded",
  working: "in progress",
  healthy: "healthy",
  neutral: "other",
};

export function Status({ health, children }: { health: Health; children: ReactNode }) {
  return (
    <span className={styles.status} data-health={health}>
      <span className="truncate">{children}</span>
    </span>
  );
}

/** A bar under its caption. */
export function Bar({ percent, health, children }: { percent: number; health: Health; children?: ReactNode }) {
  return (
    <span className={styles.bar}>
      {children && <span className="truncate">{children}</span>}
      <span className={styles.track} role="img" aria-label={`${Math.round(percent)}%`}>
        <span data-health={health} style={{ width: `${Math.min(100, percent)}%` }} />
      </span>
    </span>
  );
}

export function HealthBar({ counts }: { counts: HealthCount[] }) {
  const words = counts.map((part) => `${count(part.count)} ${HEALTH_WORDS[part.health]}`).join(", ");
  // An empty bar may stand for objects that are not known yet, so it says nothing.
  if (!words) return <span className={clsx(styles.track, styles.stacked)} />;
  return (
    <span className={clsx(styles.track, styles.stacked)} role="img" aria-label={words}>
      {counts.toReversed().map((part) => (
        <span key={part.health} data-health={part.health} style={{ flexGrow: part.count }} />
      ))}
    </span>
  );
}

export function Chip({ health, children }: { health?: Health; children: ReactNode }) {
  return (
    <span className={styles.chip} data-health={health} title={typeof children === "string" ? children : undefined}>
      <span className="truncate">{children}</span>
    </span>
  );
}

/** The connection that the links below it lead to, where that is not the one on screen. */
export const LinkedConnection = createContext<string | undefined>(undefined);

interface ObjectLinkProps {
  link: Link;
  /** The one on screen if left out. */
  connection?: string | undefined;
  className?: string | undefined;
  children: ReactNode;
}

export function ObjectLink({ link, connection, className, children }: ObjectLinkProps) {
  const place = usePlace();
  const linked = useContext(LinkedConnection);
  return (
    <a className={className} href={href(objectPlace(connection ?? linked ?? place.connection ?? "", link, place))}>
      {children}
    </a>
  );
}

export function WebLink({ address, children = address }: { address: string; children?: ReactNode }) {
  return (
    <button
      type="button"
      className={styles.webLink}
      title={address}
      onClick={() => attempt(() => commands.openUrl(address))}
    >
      {children}
    </button>
  );
}

export function CellValue({ cell, connection }: { cell: CellView; connection?: string | undefined }) {
  switch (cell.type) {
    case "text":
      return cell.text;
    case "time":
      return <Age time={cell.time} />;
    case "status":
      return <Status health={cell.health}>{cell.text}</Status>;
    case "bar":
      return (
        <Bar percent={cell.percent} health={cell.health}>
          {cell.text}
        </Bar>
      );
    case "url":
      return <WebLink address={cell.text} />;
    case "link":
      return (
        <ObjectLink link={cell.link} connection={connection}>
          {cell.text}
        </ObjectLink>
      );
  }
}

/** Keys for a list that has none of its own, and whose items hold no state. */
export const numbered = <T,>(list: readonly T[]) => list.map((item, position) => [`${position}`, item] as const);

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl className={styles.facts}>
      {numbered(facts).map(([key, { label, value }]) => (
        <Fragment key={key}>
          <dt>{label}</dt>
          <dd>
            <CellValue cell={value} />
          </dd>
        </Fragment>
      ))}
    </dl>
  );
}

function focusableIfScrolling(frame: HTMLElement | null) {
  if (frame && frame.scrollWidth > frame.clientWidth) frame.tabIndex = 0;
}

/** A short table that is shown whole. */
export function SimpleTable({ label, columns, rows }: { label: string; columns: string[]; rows: ReactNode[][] }) {
  return (
    <div className={styles.tableFrame} ref={focusableIfScrolling}>
      <table className={styles.table} aria-label={label}>
        <thead>
          <tr>
            {numbered(columns).map(([key, title]) => (
              <th key={key}>{title}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {numbered(rows).map(([key, row]) => (
            <tr key={key}>
              {numbered(row).map(([key, cell]) => (
                <td key={key}>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
