import { SearchX, Workflow } from "lucide-react";
import { lazy } from "react";
import { type ApplicationMap, commands, type MapNode } from "../bindings";
import { NewServiceButton } from "../editor";
import { Message } from "../form";
import {
  Contained,
  EmptyState,
  FailedState,
  go,
  HEALTH_WORDS,
  Loading,
  Notice,
  Page,
  type PageProps,
  Section,
  Select,
  Status,
  useLive,
  useNamespaces,
} from "../shared";
import styles from "./map.module.css";
import { MAP_PAGE, mapPlace } from "./place";
import { titleOf } from "./words";

const MapGraph = lazy(() => import("./MapGraph"));

const isAiling = ({ health }: Pick<MapNode, "health">) => health === "failing" || health === "warning";
const idOf = ({ kind, name }: { kind: string; name: string }) => `${kind}/${name}`;

/** One application of a namespace, from its entry point to its pods and what they need. */
export function MapPage({ connection, place }: PageProps) {
  const [picked] = useNamespaces(connection.id);
  const namespace = place.subject ?? picked[0] ?? connection.open?.defaultNamespace ?? "default";
  const { of: kind, name } = place.params ?? {};
  const wanted = kind && name ? { kind, name } : undefined;
  const view = useLive(commands.watchApplicationMap, [
    connection.id,
    { namespace, around: wanted ? [wanted.kind, wanted.name] : null },
  ]);
  const namespaces = useLive(commands.watchNamespaces, [connection.id]).value ?? [];
  const map = view.value ?? undefined;
  const start = wanted ?? map?.nodes[0];

  const listed = map?.applications ?? [];
  const isListed = !start || listed.some((application) => idOf(application) === idOf(start));
  const choices = isListed ? listed : [{ ...start, health: "neutral" as const }, ...listed];
  const show = (id: string) => {
    const chosen = choices.find((choice) => idOf(choice) === id);
    if (chosen) go(mapPlace(connection.id, { ...chosen, namespace }));
  };
  const actions = (
    <>
      <Select
        aria-label="Namespace"
        className={styles.choice}
        value={namespace}
        onChange={(event) => go({ connection: connection.id, page: MAP_PAGE, subject: event.target.value })}
      >
        {[...new Set([...namespaces, namespace])].map((own) => (
          <option key={own}>{own}</option>
        ))}
      </Select>
      {start && (
        <Select
          aria-label="Application"
          className={styles.choice}
          value={idOf(start)}
          onChange={(event) => show(event.target.value)}
        >
          {choices.map((choice, position) => (
            <option key={position} value={idOf(choice)}>
              {titleOf(choice)}
              {isAiling(choice) && ` (${HEALTH_WORDS[choice.health]})`}
            </option>
          ))}
        </Select>
      )}
      <NewServiceButton connection={connection} namespace={namespace} />
    </>
  );
  return (
    <Page bare title="Application map" actions={actions}>
      {view.failure ? (
        <FailedState failure={view.failure} />
      ) : map && !view.pending ? (
        <Drawing map={map} namespace={namespace} wanted={wanted && titleOf(wanted)} />
      ) : (
        <Loading>Reading the objects of {namespace}…</Loading>
      )}
    </Page>
  );
}

function Drawing({ map, namespace, wanted }: { map: ApplicationMap; namespace: string; wanted: string | undefined }) {
  const ailing = map.nodes.filter((node) => isAiling(node) && node.why);
  return (
    <>
      <div className={styles.gaps}>
        {map.gaps.map((gap) => (
          <Notice key={gap}>{gap}</Notice>
        ))}
      </div>
      {map.nodes.length > 0 ? (
        <Contained>
          <MapGraph map={map} />
        </Contained>
      ) : wanted ? (
        <EmptyState icon={SearchX} title={`${wanted} was not found in ${namespace}`} />
      ) : (
        <EmptyState icon={Workflow} title={`Nothing to draw in ${namespace}`}>
          A map starts at an Ingress, a route, a Service or a workload. Pick another namespace, or start a new service.
        </EmptyState>
      )}
      {ailing.length > 0 && (
        <Section title="Needs attention" className={styles.attention}>
          {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
          <ul tabIndex={0} aria-label="Problems">
            {ailing.map((node) => (
              <li key={node.id}>
                <Status health={node.health}>{titleOf(node)}</Status>
                <span>
                  <Message text={node.why} />
                </span>
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
