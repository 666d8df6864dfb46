import type { Note, ReplicaShare } from "../bindings";
import { Message } from "../form";
import { count, Notice } from "../shared";
import styles from "./placement.module.css";

/** Whether a note belongs beside the headline, rather than in the small print. */
export const isProminent = ({ level }: Note) => level !== "info";

const HEALTH = { refusal: "failing", danger: "failing", warning: "warning", unchecked: "neutral" } as const;

export function Notes({ notes }: { notes: Note[] }) {
  return [...new Map(notes.map(({ text, level }) => [text, level]))].map(([text, level]) =>
    level !== "info" ? (
      <Notice key={text} health={HEALTH[level]}>
        <Message text={text} />
      </Notice>
    ) : (
      <p key={text} className={styles.note}>
        <Message text={text} />
      </p>
    ),
  );
}

/** A bar for each place: what stays is solid, what comes is green and what goes is hatched. */
export function Shares({ label, shares }: { label: string; shares: ReplicaShare[] }) {
  const most = Math.max(1, ...shares.flatMap(({ now, previewed }) => [now, previewed]));
  const isNew = shares.every(({ now }) => now === 0);
  const width = (pods: number) => ({ width: `${(100 * pods) / most}%` });
  return (
    <div>
      <h3 className={styles.caption}>{label}</h3>
      <ul className={styles.shares} aria-label={label}>
        {shares.map(({ name, now, previewed }) => (
          <li key={name}>
            <span className="truncate" title={name}>
              {name}
            </span>
            <span className={styles.track} aria-hidden>
              <span className={styles.stays} style={width(Math.min(now, previewed))} />
              <span className={previewed > now ? styles.comes : styles.goes} style={width(Math.abs(previewed - now))} />
            </span>
            <span className={styles.figure}>
              {!isNew && now !== previewed && <span className="muted">{count(now)} → </span>}
              {count(previewed)}
            </span>
          </li>
        ))}
      </ul>
    </div>
  );
}
