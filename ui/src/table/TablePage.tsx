import { Columns3, Inbox, Puzzle, SearchX } from "lucide-react";
import { useState } from "react";
import { commands, type Health, type TableRow, type TableSort, type TableView } from "../bindings";
import {
  Button,
  contributions,
  count,
  EmptyState,
  FailedState,
  FreshnessNotice,
  HEALTH_WORDS,
  IconButton,
  type KindContext,
  Loading,
  Menu,
  NamespacePicker,
  Notice,
  type ObjectContext,
  Page,
  type PageProps,
  SearchInput,
  Slot,
  Spinner,
  Status,
  seen,
  servedKind,
  tally,
  toggled,
  useLive,
  useNamespaces,
  useObjectActions,
  usePreference,
} from "../shared";
import { FIRST_RANGE, Rows } from "./Rows";
import styles from "./table.module.css";

export function TablePage({ connection, place }: PageProps) {
  const kind = servedKind(connection, place.subject ?? "");
  if (kind)
    return (
      <KindTable key={kind.info.id} connection={connection} kind={kind} initialSearch={place.params?.search ?? ""} />
    );
  return (
    <Page title={place.subject ?? "Table"} bare>
      <EmptyState icon={Puzzle} title="This kind is not served here">
        {connection.settings.name} has no kind called {place.subject}. Its definition may have been removed.
      </EmptyState>
    </Page>
  );
}

function KindTable({ connection, kind, initialSearch }: KindContext & { initialSearch: string }) {
  const { id, namespaced } = kind.info;
  const [namespaces, setNamespaces] = useNamespaces(connection.id);
  const [sort, setSort] = usePreference<TableSort | null>(`sort/${id}`, null);
  const [flipped, setFlipped] = usePreference<string[]>(`columns/${id}`, []);
  const [search, setSearch] = useState(initialSearch);
  const [health, setHealth] = useState<Health | null>(null);
  const [range, setRange] = useState(FIRST_RANGE);
  const [ticked, setTicked] = useState<string[]>([]);
  const [withSecrets, setWithSecrets] = useState(false);
  const {
    value: view,
    failure,
    pending,
  } = useLive(commands.watchTable, [
    connection.id,
    { kind: id, namespaces, search, health, sort, ...range, ticked, withSecrets },
  ]);
  // An action must reach only rows that the user can still find in the table.
  const found = new Map([...(view?.ticked ?? []), ...(view?.rows ?? [])].map((row) => [row.key, row]));
  const tickedRows = ticked.flatMap((key) => found.get(key) ?? []);
  if (!pending && tickedRows.length < ticked.length) setTicked(tickedRows.map(({ key }) => key));

  const columns = (view?.columns ?? []).map((column, position) => ({
    ...column,
    position,
    shown: column.optional === flipped.includes(column.id),
  }));
  const asObject = ({ key, name, namespace, status, actions }: TableRow): ObjectContext => ({
    connection,
    kind,
    name,
    namespace,
    status,
    actions,
    reference: { connection: connection.id, kind: id, key },
  });
  const clearFilters = () => {
    setSearch("");
    setHealth(null);
    if (namespaced) setNamespaces([]);
  };

  const actions = (
    <>
      {namespaced && <NamespacePicker connection={connection.id} />}
      <SearchInput
        className={styles.search}
        aria-label="Search"
        placeholder="Search, or app=web"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <Menu
        items={columns.slice(1).map(({ id, title, shown }) => ({
          label: title,
          checked: shown,
          run: () => setFlipped(toggled(flipped, id)),
        }))}
      >
        <IconButton icon={Columns3} label="Columns" />
      </Menu>
      <Slot of={contributions("tableActions")} props={{ connection, kind }} />
    </>
  );
  return (
    <Page title={kind.title} note={view && <Counted view={view} />} actions={actions} bare>
      {view && (
        <div className={styles.notices}>
          {!connection.cause && <FreshnessNotice freshness={view.freshness} />}
          {view.freshness.availability === "failed" && view.matching > 0 && (
            <Notice health="warning">The rest of this list did not load. {view.freshness.cause}</Notice>
          )}
          {view.searchProblem && <Notice health="warning">{view.searchProblem}</Notice>}
          {view.needsSecrets && (
            <Notice action={<Button onClick={() => setWithSecrets(true)}>Read certificates</Button>}>
              Secrets are listed without their values, so the ends of their certificates are not known. Reading them
              fetches the values of every Secret that you may list, and keeps none.
            </Notice>
          )}
        </div>
      )}
      {failure && <FailedState failure={failure} />}
      {view?.matching ? (
        <Rows
          title={kind.title}
          view={view}
          columns={columns.filter(({ shown }) => shown)}
          sort={sort}
          onSort={setSort}
          onRange={setRange}
          ticked={ticked}
          onTicked={setTicked}
          asObject={asObject}
        />
      ) : (
        !failure && <NoRows view={view} title={kind.title.toLowerCase()} onClear={clearFilters} />
      )}
      {tickedRows.length > 0 ? (
        <TickedBar objects={tickedRows.map(asObject)} onClear={() => setTicked([])} />
      ) : (
        view && <HealthFilter view={view} health={health} onChange={setHealth} />
      )}
    </Page>
  );
}

function Counted({ view: { matching, total, freshness } }: { view: TableView }) {
  if (freshness.availability === "forbidden" || freshness.availability === "failed") return null;
  return (
    <>
      {matching === seen(total) ? tally(total) : `${count(matching)} of ${tally(total)}`}{" "}
      {freshness.availability === "loading" && <Spinner />}
    </>
  );
}

function NoRows({ view, title, onClear }: { view: TableView | undefined; title: string; onClear: () => void }) {
  const { availability = "loading", cause } = view?.freshness ?? {};
  if (availability === "loading") return <Loading>Loading {title}…</Loading>;
  if (availability === "forbidden" || availability === "failed")
    return <FailedState failure={{ code: availability, message: cause ?? "" }} />;
  const where = availability === "partial" && " in the namespaces that you may read";
  if (!view || seen(view.total) === 0) return <EmptyState icon={Inbox} title={`No ${title}${where || " yet"}`} />;
  return (
    <EmptyState
      icon={SearchX}
      title={`No ${title} match${where || ""}`}
      actions={<Button onClick={onClear}>Show all {tally(view.total)}</Button>}
    >
      The namespaces, the search and the status filter leave nothing.
    </EmptyState>
  );
}

function HealthFilter({
  view,
  health,
  onChange,
}: {
  view: TableView;
  health: Health | null;
  onChange: (health: Health | null) => void;
}) {
  if (!health && view.health.every((part) => part.health === "neutral")) return null;
  return (
    <div className={styles.footer}>
      {view.health.map((part) => (
        <Button
          key={part.health}
          small
          variant="ghost"
          aria-pressed={health === part.health}
          onClick={() => onChange(health === part.health ? null : part.health)}
        >
          <Status health={part.health}>
            {count(part.count)} {HEALTH_WORDS[part.health]}
          </Status>
        </Button>
      ))}
      {view.total.atLeast !== undefined && <small className="muted">of the rows that were read</small>}
    </div>
  );
}

function TickedBar({ objects, onClear }: { objects: ObjectContext[]; onClear: () => void }) {
  return (
    <div className={styles.footer} role="toolbar" aria-label="Selected rows">
      <strong>{count(objects.length)} selected</strong>
      {useObjectActions(objects, { ticked: true }).map(({ id, label, icon, unavailable, run }) => (
        <Button
          key={id}
          small
          icon={icon}
          unavailable={unavailable}
          onClick={() => Promise.resolve(run()).then(onClear)}
        >
          {label}
        </Button>
      ))}
      <Button small variant="ghost" onClick={onClear}>
        Clear selection
      </Button>
    </div>
  );
}
