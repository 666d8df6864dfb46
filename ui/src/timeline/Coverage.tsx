import { ChevronDown, ChevronRight, Plus, X } from "lucide-react";
import { useState } from "react";
import type { ConnectionView, Timeline } from "../bindings";
import { Button, IconButton, moment, plural, Row, Select, SimpleTable, Stack, Switch } from "../shared";
import { useRecording } from "./recording";
import styles from "./timeline.module.css";

interface Props {
  connection: ConnectionView;
  timeline: Timeline;
  /** Whether the timeline is of many objects, and not of one. */
  isOfAll: boolean;
}

/** Since when, and of what, an absence of changes can be trusted. */
function summary({ isRecording, watched: all, droppedUntil }: Timeline, isOfAll: boolean) {
  if (!isRecording) return "Changes are not being recorded.";
  const watched = all.filter(({ kind }) => kind || !isOfAll);
  const starts = watched.flatMap(({ since }) => since ?? []).sort();
  const [latest, gaps] = [starts.at(-1), watched.flatMap(({ gap }) => gap ?? [])];
  const subject = isOfAll ? `Changes to ${plural(starts.length, "kind")}` : "Its changes";
  return [
    latest
      ? `${subject} have been recorded since ${moment(latest)}.`
      : `${isOfAll ? "Changes" : "Its changes"} are not being recorded.`,
    gaps.length > 0 && (isOfAll ? `${gaps.length} of ${watched.length} kinds may be incomplete.` : gaps.join(" ")),
    droppedUntil && `Those up to ${moment(droppedUntil)} were dropped to save memory.`,
  ]
    .filter(Boolean)
    .join(" ");
}

export function Coverage({ connection, timeline, isOfAll }: Props) {
  const [open, setOpen] = useState(false);
  const [recording, setRecording] = useRecording(connection.id);
  const setKinds = (kinds: string[]) => setRecording({ ...recording, kinds });
  const rows = timeline.watched.map(({ kind, title, since, gap }) => [
    <Row key="title" gap={1}>
      {title}
      {kind && recording.kinds.includes(kind) && (
        <IconButton
          small
          icon={X}
          label={`Stop watching ${title}`}
          onClick={() => setKinds(recording.kinds.filter((other) => other !== kind))}
        />
      )}
    </Row>,
    since ? moment(since) : "Not recorded",
    gap ?? "None",
  ]);
  return (
    <section className={styles.coverage} aria-label="What is watched">
      <div>
        <p className="muted">{summary(timeline, isOfAll)}</p>
        <Button small icon={open ? ChevronDown : ChevronRight} aria-expanded={open} onClick={() => setOpen(!open)}>
          What is watched
        </Button>
      </div>
      {open && (
        <Stack>
          <p>
            Rollouts, Helm revisions and events go back as far as the cluster keeps them; for events that is usually an
            hour. Other changes are recorded only while connected, and are forgotten on disconnecting.
          </p>
          <Row gap={4}>
            <Switch checked={recording.on} onChange={(on) => setRecording({ ...recording, on })}>
              Record changes while connected
            </Switch>
            {recording.on && isOfAll && (
              <AddKind connection={connection} timeline={timeline} add={(id) => setKinds([...recording.kinds, id])} />
            )}
          </Row>
          {rows.length > 0 && <SimpleTable label="Watched" columns={["Watched", "Since", "Gaps"]} rows={rows} />}
        </Stack>
      )}
    </section>
  );
}

function AddKind({ connection, timeline, add }: Omit<Props, "isOfAll"> & { add: (kind: string) => void }) {
  const [picked, pick] = useState("");
  const others = (connection.open?.kinds ?? [])
    .filter(({ info }) => info.apiVersion !== "" && !timeline.watched.some(({ kind }) => kind === info.id))
    .toSorted((a, b) => a.title.localeCompare(b.title));
  const watch = () => {
    add(picked);
    pick("");
  };
  return (
    <Row>
      <Select aria-label="Another kind" value={picked} onChange={(event) => pick(event.target.value)}>
        <option value="">Another kind</option>
        {others.map(({ info, title, area, group }) => (
          <option key={info.id} value={info.id}>
            {area === "other" && group ? `${title} (${group})` : title}
          </option>
        ))}
      </Select>
      <Button icon={Plus} unavailable={picked ? undefined : "Pick a kind first."} onClick={watch}>
        Watch
      </Button>
    </Row>
  );
}
