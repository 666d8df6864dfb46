import { SearchX } from "lucide-react";
import { useState } from "react";
import { AREAS } from "../app/destinations";
import { type ConnectionView, commands, type TableRow, type TableSort } from "../bindings";
import {
  ACROSS,
  EmptyState,
  FailedState,
  go,
  Loading,
  Notice,
  type ObjectContext,
  objectPlace,
  Page,
  SearchInput,
  Select,
  seen,
  servedKind,
  tally,
  useLive,
  usePreference,
} from "../shared";
import { ColumnsMenu, FIRST_RANGE, HealthFilter, Rows, useColumns, useFilter } from "../table";
import styles from "./across.module.css";
import { Gaps } from "./Gaps";
import { Nothing } from "./Nothing";
import { NamespacesField, useNamespacesAcross } from "./namespaces";

type OwnRow = TableRow & { object: ObjectContext };

const asObject = (row: TableRow) => (row as OwnRow).object;

interface Props {
  connections: ConnectionView[];
  kind: string;
}

export function TablePage({ connections, kind }: Props) {
  const [sort, setSort] = usePreference<TableSort | null>(`sort/${ACROSS}/${kind}`, null);
  const [{ search, health }, setFilter] = useFilter();
  const [range, setRange] = useState(FIRST_RANGE);
  const namespaces = useNamespacesAcross();
  const query = { kind, namespaces, search, health, sort, ...range, ticked: [], withSecrets: false, added: [] };
  const { value, failure, pending } = useLive(commands.watchTableAcross, [connections.map(({ id }) => id), query]);
  // The last kind's rows must never stand under the next one's links and actions.
  const view = value?.kind === kind ? value : undefined;
  const layout = useColumns(`${ACROSS}/${kind}`, view?.columns);
  const served = connections.map((connection) => servedKind(connection, kind)).find(Boolean);
  const title = served?.title ?? kind;

  // Each row carries its object, since the menu may hold on to a row that has left the table.
  const rows = (view?.rows ?? []).flatMap(({ connection: id, row }): OwnRow[] => {
    const connection = connections.find((own) => own.id === id);
    const own = servedKind(connection, kind);
    if (!connection || !own) return [];
    const object = { ...row, connection, kind: own, reference: { connection: id, kind, key: row.key } };
    return [{ ...row, key: `${id}/${row.key}`, object }];
  });

  const actions = (
    <>
      <KindSelect connections={connections} kind={kind} />
      {served?.info.namespaced !== false && <NamespacesField />}
      <SearchInput
        className={styles.field}
        aria-label="Search"
        placeholder="Search, or app=web"
        value={search}
        onChange={(event) => setFilter({ search: event.target.value })}
      />
      <ColumnsMenu layout={layout} />
    </>
  );
  return (
    <Page title={title} note={view && tally(view.matching)} actions={actions} bare>
      {view && <Gaps gaps={view.gaps} />}
      {view?.searchProblem && (
        <div className={styles.gaps}>
          <Notice health="warning">{view.searchProblem}</Notice>
        </div>
      )}
      {failure ? <FailedState failure={failure} /> : !view && <Loading />}
      {view && seen(view.matching) === 0 && (
        <Nothing total={view.matching} gaps={view.gaps} otherwise="No match in what was read">
          <EmptyState icon={SearchX} title={`No ${title.toLowerCase()} match`} />
        </Nothing>
      )}
      {view && rows.length > 0 && (
        <Rows
          key={kind}
          title={title}
          view={{ first: view.first, rows, matching: seen(view.matching) }}
          layout={layout}
          sort={sort}
          onSort={setSort}
          onRange={setRange}
          settled={!pending && view.gaps.every(({ cause }) => cause !== "waiting")}
          asObject={asObject}
          placeOf={(row) => objectPlace(asObject(row).connection.id, asObject(row).reference)}
        />
      )}
      {view && (
        <HealthFilter
          view={{ health: view.health, total: view.matching }}
          health={health}
          onChange={(health) => setFilter({ health })}
        />
      )}
    </Page>
  );
}

/** Every kind that one of the connections serves. */
function KindSelect({ connections, kind }: Props) {
  const served = new Map(connections.flatMap(({ open }) => open?.kinds ?? []).map((own) => [own.info.id, own]));
  const options = (area: string) =>
    [...served.values()]
      .filter((own) => own.area === area)
      .map(({ info, title, group }) => (
        <option key={info.id} value={info.id}>
          {area === "other" && group ? `${title} (${group})` : title}
        </option>
      ));
  return (
    <Select
      className={styles.field}
      aria-label="Kind"
      value={kind}
      onChange={(event) => go({ connection: ACROSS, page: "kind", subject: event.target.value }, { replace: true })}
    >
      {!served.has(kind) && <option>{kind}</option>}
      {Object.entries(AREAS).map(
        ([area, { title }]) =>
          options(area).length > 0 && (
            <optgroup key={area} label={title}>
              {options(area)}
            </optgroup>
          ),
      )}
    </Select>
  );
}
