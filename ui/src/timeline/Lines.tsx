import { Bell, ChevronDown, ChevronRight, History, type LucideIcon, Pencil, Rocket, ShipWheel } from "lucide-react";
import { useState } from "react";
import { commands, type TimelineDifference, type TimelineItem, type TimelineSource } from "../bindings";
import { Difference } from "../change";
import { Button, Chip, FailureNotice, Loading, ObjectLink, useQuery } from "../shared";
import styles from "./timeline.module.css";

const SOURCES: Record<TimelineSource, { name: string; icon: LucideIcon }> = {
  change: { name: "Change", icon: Pencil },
  history: { name: "History", icon: History },
  rollout: { name: "Rollout", icon: Rocket },
  helm: { name: "Helm", icon: ShipWheel },
  event: { name: "Event", icon: Bell },
};

const DAYS = new Intl.DateTimeFormat(undefined, { dateStyle: "full" });
const TIMES = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });

/** A time beyond the calendar is shown as it is written. */
const shown = (format: Intl.DateTimeFormat, time: string) =>
  Number.isNaN(Date.parse(time)) ? time : format.format(Date.parse(time));

export function Lines({ connection, items }: { connection: string; items: TimelineItem[] }) {
  const days = new Map<string, TimelineItem[]>();
  for (const item of items) {
    const day = shown(DAYS, item.time);
    if (!days.has(day)) days.set(day, []);
    days.get(day)?.push(item);
  }
  return [...days].map(([day, own]) => (
    <section key={day} className={styles.day} aria-label={day}>
      <h2>{day}</h2>
      <ol>
        {own.map((item) => (
          <Line key={item.id} connection={connection} item={item} />
        ))}
      </ol>
    </section>
  ));
}

function Line({ connection, item }: { connection: string; item: TimelineItem }) {
  const [open, setOpen] = useState(false);
  const { name, icon: Icon } = SOURCES[item.source];
  const label = `${item.title}: ${item.object}`;
  return (
    <li className={styles.line} aria-label={label}>
      <time className="muted" dateTime={item.time}>
        {shown(TIMES, item.time)}
      </time>
      <span className={styles.source} data-source={item.source}>
        <Icon />
        {name}
      </span>
      <div className={styles.what}>
        <div>
          <strong>{item.title}</strong>
          {item.health !== "neutral" && (
            <Chip health={item.health}>{item.health === "failing" ? "Failed" : "Warning"}</Chip>
          )}
          <ObjectLink link={item.link}>{item.object}</ObjectLink>
          <span className="muted">
            {item.by.length > 0 ? `by ${item.by.join(", ")}` : item.source === "change" && "manager not recorded"}
          </span>
        </div>
        {item.detail && <p className="muted">{item.detail}</p>}
      </div>
      {item.difference && (
        <Button small icon={open ? ChevronDown : ChevronRight} aria-expanded={open} onClick={() => setOpen(!open)}>
          Difference
        </Button>
      )}
      {open && item.difference && <LineDifference connection={connection} title={label} wanted={item.difference} />}
    </li>
  );
}

function LineDifference(props: { connection: string; title: string; wanted: TimelineDifference }) {
  const { value: diff, failure } = useQuery(commands.timelineDifference, [props.connection, props.wanted]);
  return (
    <div className={styles.difference}>
      <FailureNotice failure={failure} />
      {!diff && !failure && <Loading />}
      {diff &&
        (diff.before === diff.after ? (
          <p className="muted">There is no difference to show.</p>
        ) : (
          <Difference title={props.title} diff={diff} />
        ))}
    </div>
  );
}
