import { CalendarClock } from "lucide-react";
import { useState } from "react";
import { commands, type TimelineSource } from "../bindings";
import {
  Button,
  count,
  EmptyState,
  FailedState,
  go,
  LinkButton,
  Loading,
  NamespacePicker,
  Notice,
  Page,
  type PageProps,
  SearchInput,
  Select,
  servedKind,
  useLive,
  useNamespaces,
} from "../shared";
import { Coverage } from "./Coverage";
import { Lines } from "./Lines";
import styles from "./timeline.module.css";

export const TIMELINE_PAGE = "timeline";

const PAGE = 100;

const FILTERS: { id: string; label: string; sources: TimelineSource[] }[] = [
  { id: "", label: "Everything", sources: [] },
  { id: "no-events", label: "Everything but events", sources: ["change", "history", "rollout", "helm"] },
  { id: "changes", label: "Changes seen", sources: ["change"] },
  { id: "history", label: "Quarterdeck's history", sources: ["history"] },
  { id: "rollouts", label: "Rollouts", sources: ["rollout"] },
  { id: "helm", label: "Helm revisions", sources: ["helm"] },
  { id: "events", label: "Events", sources: ["event"] },
];

export function TimelinePage(props: PageProps) {
  const { connection, subject, params } = props.place;
  // The lines of one object must never stand under the name of the next.
  return <ScopedTimeline key={[connection, subject, params?.namespace, params?.name].join(" ")} {...props} />;
}

function ScopedTimeline({ connection, place }: PageProps) {
  const { subject: kind, params: { namespace = "", name = "", show = "", search = "" } = {} } = place;
  const object = kind ? { kind, namespace, name } : null;
  const sources = FILTERS.find(({ id }) => id === show)?.sources ?? [];
  const [namespaces] = useNamespaces(connection.id);
  const [wanted, setWanted] = useState(PAGE);
  const query = { object, namespaces, sources, search, count: wanted };
  const { value: timeline, failure, pending } = useLive(commands.watchTimeline, [connection.id, query]);
  const filter = (changed: Record<string, string>) =>
    go({ ...place, params: { ...place.params, ...changed } }, { replace: true });
  const kindName = kind && (servedKind(connection, kind)?.name ?? kind);

  return (
    <Page
      title="Timeline"
      note={object && `${kindName} ${name}${namespace && ` in ${namespace}`}`}
      actions={
        <>
          {object ? (
            <LinkButton to={{ connection: connection.id, page: TIMELINE_PAGE }}>All objects</LinkButton>
          ) : (
            <NamespacePicker connection={connection.id} />
          )}
          <Select aria-label="Show" value={show} onChange={(event) => filter({ show: event.target.value })}>
            {FILTERS.map(({ id, label }) => (
              <option key={id} value={id}>
                {label}
              </option>
            ))}
          </Select>
          <SearchInput
            className={styles.search}
            aria-label="Search the timeline"
            placeholder="Object, field or manager"
            value={search}
            onChange={(event) => filter({ search: event.target.value })}
          />
        </>
      }
    >
      {failure && <FailedState failure={failure} />}
      {!timeline && !failure && <Loading />}
      {timeline && (
        <>
          <Coverage connection={connection} timeline={timeline} isOfAll={!object || kind === "Namespace"} />
          {timeline.gaps.length > 0 && <Notice>{timeline.gaps.join(" ")}</Notice>}
          {timeline.items.length === 0 && !pending && (
            <EmptyState icon={CalendarClock} title={search ? "Nothing known matches" : "Nothing known so far"}>
              A change made before recording began, or to a kind that is not watched, may have left no trace.
            </EmptyState>
          )}
          <Lines connection={connection.id} items={timeline.items} />
          {timeline.hasOlder && (
            <div>
              {pending || timeline.items.length >= wanted ? (
                <Button busy={pending} onClick={() => setWanted(wanted + PAGE)}>
                  Show older
                </Button>
              ) : (
                <p className="muted">
                  These are the newest {count(timeline.items.length)}. Search or pick a namespace to find older ones.
                </p>
              )}
            </div>
          )}
        </>
      )}
    </Page>
  );
}
