import { useVirtualizer } from "@tanstack/react-virtual";
import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type MouseEvent, useEffect, useRef, useState } from "react";
import type { TableRow, TableSort, TableView } from "../bindings";
import {
  CellValue,
  Checkbox,
  Chip,
  go,
  href,
  type ObjectContext,
  objectPlace,
  RightClickMenu,
  useObjectActions,
  usePlace,
} from "../shared";
import styles from "./table.module.css";
import { type PlacedColumn, useColumnWidths } from "./widths";

const ROW_HEIGHT = 32;
const TICK_WIDTH = 38;
/** Rows are asked for in blocks, so that most scrolling needs no new query. */
const BLOCK = 40;
export const FIRST_RANGE = { first: 0, count: 2 * BLOCK };

interface RowsProps {
  title: string;
  view: TableView;
  columns: PlacedColumn[];
  sort: TableSort | null;
  onSort: (sort: TableSort | null) => void;
  onRange: (range: typeof FIRST_RANGE) => void;
  /** The keys of the ticked rows. */
  ticked: string[];
  onTicked: (keys: string[]) => void;
  asObject: (row: TableRow) => ObjectContext;
}

export function Rows({ title, view, columns, sort, onSort, onRange, ticked, onTicked, asObject }: RowsProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const place = usePlace();
  const widths = useColumnWidths(columns, view.rows);
  const [pointedAt, setPointedAt] = useState<TableRow>();
  const [focused, setFocused] = useState<string>();
  const menu = useObjectActions(pointedAt ? [asObject(pointedAt)] : []);
  const virtualizer = useVirtualizer({
    count: view.matching,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const visible = virtualizer.getVirtualItems();
  const [top, bottom] = [visible[0]?.index ?? 0, (visible.at(-1)?.index ?? 0) + 1];

  const first = Math.max(0, Math.floor(top / BLOCK - 0.5)) * BLOCK;
  const count = Math.max(FIRST_RANGE.count, Math.ceil(bottom / BLOCK + 0.5) * BLOCK - first);
  useEffect(() => onRange({ first, count }), [first, count, onRange]);

  const isTicked = (row: TableRow) => ticked.includes(row.key);
  const tick = (row: TableRow, on: boolean) =>
    onTicked(on ? [...ticked, row.key] : ticked.filter((key) => key !== row.key));
  const placeOf = (row: TableRow) => objectPlace(place.connection ?? "", asObject(row).reference, place);
  const openRow = (event: MouseEvent, row: TableRow) => {
    const onControl = event.target instanceof Element && event.target.closest("a, label, button");
    if (!onControl && getSelection()?.isCollapsed !== false) go(placeOf(row));
  };
  /** Arrow keys walk the names, and the detail pane follows if it is open. */
  const walk = (event: KeyboardEvent<HTMLElement>, index: number) => {
    const next = index + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? Number.NaN);
    const row = view.rows[next - view.first];
    if (!row) return;
    event.preventDefault();
    scroller.current?.querySelector<HTMLElement>(`[aria-rowindex="${next + 2}"] th a`)?.focus();
    if (place.object) go(placeOf(row), { replace: true });
  };

  // Tab stops at one row only, so that what follows the table is in reach.
  const isInSight = (key?: string) => visible.some(({ index }) => view.rows[index - view.first]?.key === key);
  const tabStop =
    [focused, place.object?.key].find((key) => key && isInSight(key)) ??
    view.rows[(virtualizer.range?.startIndex ?? 0) - view.first]?.key;

  const row = (index: number) => {
    const row = view.rows[index - view.first];
    if (!row) return <tr key={index} style={{ height: ROW_HEIGHT }} />;
    const shown = place.object?.key === row.key && place.object.kind === place.subject;
    const tabIndex = row.key === tabStop ? 0 : -1;
    return (
      <tr
        key={row.key}
        aria-rowindex={index + 2}
        data-shown={shown || isTicked(row)}
        style={{ height: ROW_HEIGHT }}
        onClick={(event) => openRow(event, row)}
        onFocus={() => setFocused(row.key)}
        onKeyDown={(event) => walk(event, index)}
        onContextMenu={() => setPointedAt(row)}
      >
        <td>
          <Checkbox
            aria-label={`Select ${row.name}`}
            tabIndex={tabIndex}
            checked={isTicked(row)}
            onChange={(on) => tick(row, on)}
          />
        </td>
        <th scope="row" title={row.name}>
          <span className={styles.name}>
            <a className="truncate" href={href(placeOf(row))} tabIndex={tabIndex}>
              {row.name}
            </a>
            {row.deletion && <Chip health="working">{row.deletion}</Chip>}
          </span>
        </th>
        {columns.slice(1).map(({ id, position }) => {
          const cell = row.cells[position];
          return (
            <td key={id} title={cell?.type === "time" ? undefined : cell?.text}>
              {cell && <CellValue cell={cell} />}
            </td>
          );
        })}
      </tr>
    );
  };
  return (
    <div ref={scroller} className={styles.scroller}>
      <table
        className={styles.table}
        aria-label={title}
        aria-rowcount={view.matching + 1}
        style={{ minWidth: widths.reduce((sum, width) => sum + width, TICK_WIDTH) }}
      >
        <thead>
          <tr aria-rowindex={1}>
            <td style={{ width: TICK_WIDTH }}>
              {view.rows.length === view.matching && (
                <Checkbox
                  aria-label="Select all"
                  checked={view.rows.every(isTicked)}
                  onChange={(on) => onTicked(on ? view.rows.map(({ key }) => key) : [])}
                />
              )}
            </td>
            {columns.map((column, position) => (
              <Heading
                key={column.id}
                column={column}
                share={(widths[position] ?? 0) / widths.reduce((sum, width) => sum + width)}
                sort={sort}
                onSort={onSort}
              />
            ))}
          </tr>
        </thead>
        <RightClickMenu items={menu}>
          <tbody>
            <tr aria-hidden style={{ height: top * ROW_HEIGHT }} />
            {visible.map(({ index }) => row(index))}
            <tr aria-hidden style={{ height: Math.max(0, view.matching - bottom) * ROW_HEIGHT }} />
          </tbody>
        </RightClickMenu>
      </table>
    </div>
  );
}

function Heading({
  column,
  share,
  sort,
  onSort,
}: { column: PlacedColumn; share: number } & Pick<RowsProps, "sort" | "onSort">) {
  const descending = sort?.column === column.id ? sort.descending : undefined;
  const order = descending === undefined ? undefined : descending ? "descending" : "ascending";
  return (
    <th scope="col" style={{ width: `${share * 100}%` }} aria-sort={order}>
      <button
        type="button"
        onClick={() => onSort(descending ? null : { column: column.id, descending: descending === false })}
      >
        <span className="truncate">{column.title}</span>
        {order && (descending ? <ArrowDown /> : <ArrowUp />)}
      </button>
    </th>
  );
}
