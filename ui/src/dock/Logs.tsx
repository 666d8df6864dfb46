import { Download, Pause, Play, ScrollText } from "lucide-react";
import { useEffect, useState } from "react";
import { commands, type LogView } from "../bindings";
import {
  attempt,
  Button,
  Checkbox,
  count,
  EmptyState,
  FailedState,
  IconButton,
  Loading,
  type NamedObject,
  Notice,
  plural,
  SearchInput,
  Select,
  toast,
  useConnection,
  useLive,
  usePreference,
} from "../shared";
import styles from "./dock.module.css";
import { LogLines } from "./LogLines";

export function Logs({ object }: { object: NamedObject }) {
  const connection = useConnection(object.reference.connection);
  if (connection?.open) return <OpenLogs object={object} />;
  return (
    <EmptyState icon={ScrollText} title="Not connected">
      The logs resume when the connection is open again.
    </EmptyState>
  );
}

function OpenLogs({ object }: { object: NamedObject }) {
  const [container, setContainer] = useState("");
  const [previous, setPrevious] = useState(false);
  const [search, setSearch] = useState("");
  const [times, setTimes] = usePreference("logs/timestamps", false);
  const [wrap, setWrap] = usePreference("logs/wrap", false);
  const [formatted, setFormatted] = usePreference("logs/json", true);
  const [hasJson, setHasJson] = useState(false);
  const [held, setHeld] = useState(false);
  const [sight, setSight] = useState({ first: 0, rows: 100, atEnd: true });
  const { value: view, failure } = useLive(commands.watchLogs, [
    object.reference,
    { container: container || null, previous },
  ]);
  if (!hasJson && view?.rows.some(({ record }) => record)) setHasJson(true);
  const paused = held || !sight.atEnd;
  const [id, pausedAt, rows] = [view?.id, paused ? sight.first : null, sight.rows];
  useEffect(() => {
    if (id !== undefined) commands.moveLogWindow(id, { search, pausedAt, rows });
  }, [id, search, pausedAt, rows]);

  const resume = () => {
    setHeld(false);
    setSight({ ...sight, atEnd: true });
  };
  const andResume =
    <T,>(set: (value: T) => void) =>
    (value: T) => {
      set(value);
      resume();
    };
  const save = async () => {
    if (view && (await commands.saveLogs(view.id, object.name))) toast("The logs are saved");
  };
  if (failure) return <FailedState failure={failure} />;
  return (
    <>
      <div className={styles.toolbar}>
        <SearchInput
          aria-label="Search the logs"
          placeholder="Search"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
        {(container || (view && view.containers.length > 1)) && (
          <Select
            aria-label="Container"
            value={container}
            onChange={(event) => andResume(setContainer)(event.target.value)}
          >
            <option value="">All containers</option>
            {view?.containers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
        <Checkbox checked={previous} onChange={andResume(setPrevious)}>
          Previous container
        </Checkbox>
        <Checkbox checked={times} onChange={setTimes}>
          Timestamps
        </Checkbox>
        <Checkbox checked={wrap} onChange={setWrap}>
          Wrap
        </Checkbox>
        {hasJson && (
          <Checkbox checked={formatted} onChange={setFormatted}>
            Format JSON
          </Checkbox>
        )}
        <span className={`${styles.summary} muted truncate`}>{view && summary(view, search)}</span>
        <Button small icon={paused ? Play : Pause} onClick={paused ? resume : () => setHeld(true)}>
          {paused ? "Resume" : "Pause"}
        </Button>
        <IconButton small icon={Download} label="Save the logs" onClick={() => attempt(save)} />
      </div>
      {view && view.notes.length > 0 && (
        <div className={styles.notes}>
          {view.notes.map((note) => (
            <Notice key={note}>{note}</Notice>
          ))}
        </div>
      )}
      {!view || view.loading ? (
        <Loading />
      ) : (
        <LogLines
          view={view}
          following={!paused}
          times={times}
          wrap={wrap}
          formatted={formatted}
          pods={object.reference.kind !== "Pod"}
          onSight={setSight}
        >
          {view.kept > 0 ? "No line contains this text." : view.notes.length === 0 && "Nothing has been logged yet."}
        </LogLines>
      )}
    </>
  );
}

function summary({ matching, kept, trimmed, waiting }: LogView, search: string) {
  const lines = `${trimmed ? "the latest " : ""}${plural(kept, "line")}`;
  return `${search ? `${count(matching)} of ` : ""}${lines}${waiting > 0 ? `, ${count(waiting)} new` : ""}`;
}
