import { SearchX } from "lucide-react";
import { useState } from "react";
import { type ComparedObject, type CompareSummary, type ConnectionView, commands, type Drift } from "../bindings";
import { Notes } from "../change";
import {
  Age,
  Checkbox,
  count,
  EmptyState,
  FailedState,
  Loading,
  plural,
  SearchInput,
  Status,
  useConnection,
  useQuery,
} from "../shared";
import { ChosenBar } from "./ChosenBar";
import styles from "./compare.module.css";
import { DRIFTS, type Drifts, driftsBetween } from "./drifts";
import { ObjectList } from "./ObjectList";
import { ObjectPane } from "./ObjectPane";

export function Results({
  source,
  target,
  summary,
}: {
  source: ConnectionView;
  target: string;
  summary: CompareSummary;
}) {
  const [drift, setDrift] = useState<Drift | null>(null);
  const [search, setSearch] = useState("");
  const [ticked, setTicked] = useState(new Map<number, ComparedObject>());
  const [pointed, setPointed] = useState<number>();
  const { value: rows, failure } = useQuery(commands.comparedObjects, [summary.id, drift, search]);
  const shown = rows?.find(({ id }) => id === pointed) ?? rows?.[0];

  const other = useConnection(target)?.settings.name ?? "the other connection";
  const [here, there] =
    source.id === target ? ["this namespace", "the other namespace"] : [source.settings.name, other];
  const drifts = summary.between ? driftsBetween(here, there) : DRIFTS;

  const tick = (objects: ComparedObject[], on: boolean) => {
    const next = new Map(ticked);
    for (const object of objects) on ? next.set(object.id, object) : next.delete(object.id);
    setTicked(next);
  };
  // What would be deleted is ticked in bulk only from its own list.
  const tickable =
    rows?.filter((row) =>
      summary.between
        ? row.canApply || row.canTake
        : row.canApply && (row.drift !== "onlyThere" || drift === "onlyThere"),
    ) ?? [];
  const allTicked = tickable.length > 0 && tickable.every(({ id }) => ticked.has(id));
  return (
    <>
      <Summary summary={summary} drifts={drifts} drift={drift} onDrift={setDrift} />
      <div className={styles.results}>
        <div className={styles.objects}>
          <div className={styles.tools}>
            <Checkbox
              aria-label={
                summary.between
                  ? "Select all to copy"
                  : drift === "onlyThere"
                    ? "Select all to prune"
                    : "Select all to apply"
              }
              disabled={tickable.length === 0}
              checked={allTicked}
              onChange={(on) => tick(on ? tickable : (rows ?? []), on)}
            />
            <SearchInput
              aria-label="Search objects"
              placeholder={summary.between ? "Kind or name" : "Kind, name or file"}
              value={search}
              onChange={(event) => setSearch(event.target.value)}
            />
          </div>
          {failure && <FailedState failure={failure} />}
          {!failure && !rows && <Loading />}
          {rows?.length === 0 && <EmptyState icon={SearchX} title="No object matches" />}
          {rows && shown && (
            <ObjectList
              rows={rows}
              drifts={drifts}
              shown={shown.id}
              onShow={setPointed}
              ticked={ticked}
              onTick={tick}
            />
          )}
        </div>
        {shown && (
          <ObjectPane
            comparison={summary.id}
            between={summary.between}
            drifts={drifts}
            object={shown}
            source={source}
            target={target}
          />
        )}
      </div>
      <ChosenBar
        summary={summary}
        chosen={[...ticked.values()]}
        source={source}
        target={target}
        onClear={() => setTicked(new Map())}
      />
    </>
  );
}

interface SummaryProps {
  drifts: Drifts;
  summary: CompareSummary;
  drift: Drift | null;
  onDrift: (drift: Drift | null) => void;
}

function Summary({ summary: { health, headline, counts, time, notes }, drifts, drift, onDrift }: SummaryProps) {
  const present = counts.filter(([, number]) => number > 0);
  return (
    <section className={styles.summary} aria-label="Result">
      <div className={styles.headline}>
        <h2 role="status" data-health={health}>
          {headline}
        </h2>
        <span className="muted">
          Compared <Age time={time} /> ago
        </span>
      </div>
      <div className={styles.shares} aria-hidden>
        {present.map(([own, number]) => (
          <span key={own} data-health={drifts[own].health} style={{ flexGrow: number }} />
        ))}
      </div>
      <div className={styles.counts}>
        {counts.map(([own, number]) => (
          <button
            key={own}
            type="button"
            aria-pressed={drift === own}
            disabled={number === 0}
            onClick={() => onDrift(drift === own ? null : own)}
          >
            <Status health={number > 0 ? drifts[own].health : "neutral"}>{drifts[own].word}</Status>{" "}
            <strong>{count(number)}</strong>
          </button>
        ))}
      </div>
      {notes.length > 0 && (
        <details className={styles.gaps} open={notes.length === 1}>
          <summary>{plural(notes.length, "gap")} in this comparison</summary>
          <div>
            <Notes notes={notes} connection={undefined} />
          </div>
        </details>
      )}
    </section>
  );
}
