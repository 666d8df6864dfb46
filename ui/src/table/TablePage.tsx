import { Download, Inbox, Puzzle, SearchX } from "lucide-react";
import { memo, useState } from "react";
import { commands, type Health, type TableQuery, type TableRow, type TableSort, type TableView } from "../bindings";
import {
  attempt,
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
  toast,
  useLive,
  useNamespaces,
  useObjectActions,
  usePreference,
  useUnchanged,
} from "../shared";
import { AddColumnDialog } from "./AddColumnDialog";
import { ColumnsMenu } from "./ColumnsMenu";
import { type ColumnLayout, useAddedColumns, useColumns } from "./columns";
import { useFilter } from "./place";
import { FIRST_RANGE, Rows } from "./Rows";
import styles from "./table.module.css";
import { useTicks } from "./ticks";
import { ViewsMenu } from "./ViewsMenu";

export function TablePage({ connection, place }: PageProps) {
  const kind = servedKind(connection, place.subject ?? "");
  if (kind) return <KindTable key={kind.info.id} connection={connection} kind={kind} />;
  return (
    <Page title={place.subject ?? "Table"} bare>
      <EmptyState icon={Puzzle} title="This kind is not available here">
        {connection.settings.name} has no kind called {place.subject}. Its CRD may have been removed.
      </EmptyState>
    </Page>
  );
}

function KindTable({ connection, kind }: KindContext) {
  const { id, namespaced } = kind.info;
  const [namespaces, setNamespaces] = useNamespaces(connection.id);
  const [sort, setSort] = usePreference<TableSort | null>(`sort/${id}`, null);
  const [{ search, health }, setFilter] = useFilter();
  const added = useAddedColumns(id);

  const [range, setRange] = useState(FIRST_RANGE);
  const [ticked, setTicked] = useState<string[]>([]);
  const [withSecrets, setWithSecrets] = useState(false);
  const query = useUnchanged<TableQuery>({
    kind: id,
    namespaces,
    search,
    health,
    sort,
    ...range,
    ticked,
    withSecrets,
    added,
  });
  const { value: view, failure, pending } = useLive(commands.watchTable, [connection.id, query]);
  const layout = useColumns(id, view?.columns);
  const ticks = useTicks(connection.id, query, view, setTicked);

  // An action must reach only rows that the user can still find in the table.
  const gone = new Set(pending ? [] : (view?.unticked ?? ticked));
  if (gone.size > 0 && ticked.some((key) => gone.has(key))) setTicked(ticked.filter((key) => !gone.has(key)));
  const found = new Map([...(view?.ticked ?? []), ...(view?.rows ?? [])].map((row) => [row.key, row]));
  const tickedRows = ticked.flatMap((key) => found.get(key) ?? []);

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
    setFilter({ search: "", health: null });
    if (namespaced) setNamespaces([]);
  };
  const allTicked = async () => (await commands.tickedRows(connection.id, query)).map(asObject);
  const actions = <Tools {...{ connection, kind, query, layout }} hasRows={Boolean(view?.matching)} />;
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
            <SecretsNotice
              forFields={added.some(({ source }) => source === "field")}
              onRead={() => setWithSecrets(true)}
            />
          )}
        </div>
      )}
      {failure && <FailedState failure={failure} />}
      {view?.matching ? (
        <Rows
          title={kind.title}
          view={view}
          layout={layout}
          sort={sort}
          onSort={setSort}
          onRange={setRange}
          settled={!pending && view.freshness.availability !== "loading"}
          ticks={ticks}
          asObject={asObject}
        />
      ) : (
        !failure && <NoRows view={view} title={kind.title.toLowerCase()} onClear={clearFilters} />
      )}
      {tickedRows.length > 0 ? (
        <TickedBar
          total={ticked.length}
          objects={tickedRows.map(asObject)}
          all={tickedRows.length < ticked.length ? allTicked : undefined}
          onClear={() => ticks.tickAll(false)}
        />
      ) : (
        view && <HealthFilter view={view} health={health} onChange={(health) => setFilter({ health })} />
      )}
    </Page>
  );
}

interface ToolsProps extends KindContext {
  query: TableQuery;
  layout: ColumnLayout;
  hasRows: boolean;
}

/** The controls of the heading, which a change to the rows leaves alone. */
const Tools = memo(function Tools({ connection, kind, query, layout, hasRows }: ToolsProps) {
  const { id, namespaced } = kind.info;
  const [{ search, health }, setFilter] = useFilter();
  const [isAdding, setAdding] = useState(false);
  const exportRows = async () => {
    const columns = layout.shown.map((column) => column.id);
    const exported = await commands.exportTable(connection.id, { ...query, ticked: [] }, columns);
    if (exported) toast(exported.message, exported.whole ? "healthy" : "warning");
  };
  const settings = { kind: id, search, health, sort: query.sort, namespaces: namespaced ? query.namespaces : null };
  return (
    <>
      {namespaced && <NamespacePicker connection={connection.id} />}
      <SearchInput
        className={styles.search}
        aria-label="Search"
        placeholder="Search, or app=web"
        value={search}
        onChange={(event) => setFilter({ search: event.target.value })}
      />
      <div className={styles.tools}>
        <ViewsMenu connection={connection.id} current={{ ...settings, arrangement: layout.arrangement }} />
        <ColumnsMenu layout={layout} onAdd={() => setAdding(true)} />
        <IconButton
          icon={Download}
          label="Export to CSV"
          unavailable={hasRows ? undefined : "There are no rows to export."}
          onClick={() => attempt(exportRows)}
        />
      </div>
      <Slot of={contributions("tableActions")} props={{ connection, kind }} />
      {isAdding && (
        <AddColumnDialog connection={connection.id} kind={id} onAdd={layout.add} onClose={() => setAdding(false)} />
      )}
    </>
  );
});

function SecretsNotice({ forFields, onRead }: { forFields: boolean; onRead: () => void }) {
  return (
    <Notice action={<Button onClick={onRead}>{forFields ? "Read Secrets" : "Read certificates"}</Button>}>
      {forFields
        ? "Secrets are listed without their values and annotations, so some cells are not known."
        : "Secrets are listed without their values, so their certificates' expiry dates are not known."}{" "}
      Reading them fetches the values of every Secret that you may list, and keeps none.
    </Notice>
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
      Try other namespaces, another search or another status.
    </EmptyState>
  );
}

export function HealthFilter({
  view,
  health,
  onChange,
}: {
  view: Pick<TableView, "health" | "total">;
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

interface TickedBarProps {
  total: number;
  /** The ticked objects or, with `all`, those that stand for them. */
  objects: ObjectContext[];
  all: (() => Promise<ObjectContext[]>) | undefined;
  onClear: () => void;
}

function TickedBar({ total, objects, all, onClear }: TickedBarProps) {
  return (
    <div className={styles.footer} role="toolbar" aria-label="Selected rows">
      <strong>{count(total)} selected</strong>
      {useObjectActions(objects, { ticked: true, all }).map(({ id, label, icon, unavailable, run }) => (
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
