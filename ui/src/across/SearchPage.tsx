import { Search, SearchX } from "lucide-react";
import { type ConnectionView, commands, type SearchMatch } from "../bindings";
import {
  ConnectionBadge,
  count,
  EmptyState,
  FirstItems,
  Loading,
  Notice,
  ObjectLink,
  Page,
  SearchInput,
  SimpleTable,
  Status,
  seen,
  tally,
  useLive,
} from "../shared";
import { useFilter } from "../table";
import styles from "./across.module.css";
import { Gaps } from "./Gaps";
import { Nothing } from "./Nothing";

const COLUMNS = ["Name", "Cluster", "Kind", "Namespace", "Status", "Found in"];

export function SearchPage({ connections }: { connections: ConnectionView[] }) {
  const [{ search }, setFilter] = useFilter();
  const text = search.trim();
  const answer = useLive(commands.watchSearchAcross, text ? [connections.map(({ id }) => id), text] : null);
  const [view, failure] = text ? [answer.value, answer.failure] : [];
  const row = ({ connection, object: { link, name, kindName, namespace, health, status }, place }: SearchMatch) => {
    const own = connections.find(({ id }) => id === connection);
    return [
      <ObjectLink key="name" connection={connection} link={link}>
        {name}
      </ObjectLink>,
      own && <ConnectionBadge key="cluster" connection={own} />,
      kindName,
      namespace,
      status && (
        <Status key="status" health={health}>
          {status}
        </Status>
      ),
      place,
    ];
  };
  const box = (
    <SearchInput
      className={styles.search}
      aria-label="Search"
      placeholder="Name, label, image or address"
      value={search}
      onChange={(event) => setFilter({ search: event.target.value })}
    />
  );
  return (
    <Page title="Search" note={view && tally(view.total)} actions={box} bare>
      {!text && (
        <EmptyState icon={Search} title="Find an object in any of the selected connections">
          Type a name, a label such as app=web, an image such as nginx:1.27, or an IP address or host name. Pods,
          workloads, nodes, Services, Ingresses, ConfigMaps, Secrets and namespaces are searched.
        </EmptyState>
      )}
      {failure && (
        <div className={styles.gaps}>
          <Notice health="warning">{failure.message}</Notice>
        </div>
      )}
      {text && !view && !failure && <Loading>Searching…</Loading>}
      {view && <Gaps gaps={view.gaps} />}
      {view?.matches.length === 0 && (
        <Nothing {...view} otherwise="No match in what was read">
          <EmptyState icon={SearchX} title="Nothing matches">
            Not every kind is searched. For any other, use the table.
          </EmptyState>
        </Nothing>
      )}
      {!!view?.matches.length && (
        <div className={styles.scroller}>
          <FirstItems of={view.matches}>
            {(matches) => <SimpleTable label="Matches" columns={COLUMNS} rows={matches.map(row)} />}
          </FirstItems>
          {seen(view.total) > view.matches.length && (
            <p className="muted">
              Only the best {count(view.matches.length)} are listed. Add a word to narrow the search.
            </p>
          )}
        </div>
      )}
    </Page>
  );
}
