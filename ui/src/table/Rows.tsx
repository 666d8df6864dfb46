import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, type MouseEvent, memo, type RefObject, useEffect, useRef, useState } from "react";
import type { TableRow, TableView } from "../bindings";
import {
  CellValue,
  Checkbox,
  Chip,
  go,
  href,
  type ObjectContext,
  objectPlace,
  type Place,
  RightClickMenu,
  useObjectActions,
  usePlace,
} from "../shared";
import type { Arrangement, PlacedColumn } from "./columns";
import { Headings, type HeadingsProps } from "./Headings";
import { useScrollPlace } from "./place";
import styles from "./table.module.css";
import type { Ticks } from "./ticks";
import { sized, useColumnWidths } from "./widths";

const ROW_HEIGHT = 32;
const TICK_WIDTH = 38;
const MARGIN = 16;
/** Rows are asked for in blocks, so that most scrolling needs no new query. */
const BLOCK = 40;
export const FIRST_RANGE = { first: 0, count: 2 * BLOCK };

interface RowsProps extends Pick<HeadingsProps, "layout" | "sort" | "onSort"> {
  title: string;
  view: Pick<TableView, "first" | "rows" | "matching">;
  onRange: (range: typeof FIRST_RANGE) => void;
  /** Whether `view` answers the current filter, from a list that has loaded. */
  settled: boolean;
  /** Without it, rows have no tick boxes. */
  ticks?: Ticks;
  asObject: (row: TableRow) => ObjectContext;
  /** Where a row leads, if not to its pane beside this page. */
  placeOf?: (row: TableRow) => Place;
}

export function Rows({ title, view, layout, sort, onSort, onRange, settled, ticks, asObject, ...props }: RowsProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const place = usePlace();
  const columns = layout.shown;
  const [dragged, setDragged] = useState<Arrangement["widths"]>();
  const chosenWidths = columns.map(({ id }) => dragged?.[id] ?? layout.arrangement.widths[id]);
  const { sizes, least } = sized(useColumnWidths(columns, view.rows), chosenWidths);
  const gutter = ticks ? TICK_WIDTH : MARGIN;
  /** Whether Shift is down, which the change of a tick box does not tell for every way to make it. */
  const shifted = useRef(false);
  const [pointedAt, setPointedAt] = useState<TableRow>();
  const [focused, setFocused] = useState<string>();
  const menu = useObjectActions(pointedAt ? [asObject(pointedAt)] : []);
  const virtualizer = useVirtualizer({
    count: view.matching,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  useScrollPlace(scroller, settled);
  const visible = virtualizer.getVirtualItems();
  const [top, bottom] = [visible[0]?.index ?? 0, (visible.at(-1)?.index ?? 0) + 1];

  const first = Math.max(0, Math.floor(top / BLOCK - 0.5)) * BLOCK;
  const count = Math.max(FIRST_RANGE.count, Math.ceil(bottom / BLOCK + 0.5) * BLOCK - first);
  useEffect(() => onRange({ first, count }), [first, count, onRange]);

  const isTicked = (row: TableRow) => ticks?.has(row.key) ?? false;
  const placeOf = (row: TableRow) =>
    props.placeOf?.(row) ?? objectPlace(place.connection ?? "", asObject(row).reference, usePlace.getState());
  const openRow = (event: MouseEvent, row: TableRow) => {
    const onControl = event.target instanceof Element && event.target.closest("a, label, button");
    if (onControl) return;
    if (ticks && event.shiftKey) ticks.tick(row.key, true, true);
    else if (getSelection()?.isCollapsed !== false) go(placeOf(row));
  };
  /** Arrow keys walk the names, and the detail pane follows if it is open. With Shift they tick the rows on their way. */
  const onKeyDown = (event: KeyboardEvent<HTMLElement>, from: TableRow, index: number) => {
    shifted.current = event.shiftKey;
    const isAll = (event.ctrlKey || event.metaKey) && event.key === "a";
    const isTick = event.key === " " && event.target instanceof HTMLAnchorElement;
    if (ticks && (isAll || isTick)) {
      event.preventDefault();
      return isAll ? ticks.tickAll(true) : ticks.tick(from.key, !isTicked(from), event.shiftKey);
    }
    const next = index + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? Number.NaN);
    const row = view.rows[next - view.first];
    if (!row) return;
    event.preventDefault();
    scroller.current?.querySelector<HTMLElement>(`[aria-rowindex="${next + 2}"] th a`)?.focus();
    if (ticks && event.shiftKey) {
      // Going back over ticked rows takes the ticks off again.
      ticks.tick(from.key, !(isTicked(from) && isTicked(row)));
      ticks.tick(row.key, true);
    }
    if (place.object) go(placeOf(row), { replace: true });
  };

  // Tab stops at one row only, so that what follows the table is in reach.
  const isInSight = (key?: string) => visible.some(({ index }) => view.rows[index - view.first]?.key === key);
  const tabStop =
    [focused, place.object?.key].find((key) => key && isInSight(key)) ??
    view.rows[(virtualizer.range?.startIndex ?? 0) - view.first]?.key;

  const handlers: RowHandlers = {
    onClick: openRow,
    onFocus: setFocused,
    onKeyDown,
    onMouseDown(event) {
      shifted.current = event.shiftKey;
      if (!ticks || !event.shiftKey) return;
      // Shift would otherwise select the text between the two rows.
      event.preventDefault();
      event.currentTarget.querySelector("input")?.focus({ preventScroll: true });
    },
    onContextMenu: setPointedAt,
    onTick: (key, on) => ticks?.tick(key, on, shifted.current),
  };
  const latest = useRef(handlers);
  latest.current = handlers;

  const row = (index: number) => {
    const row = view.rows[index - view.first];
    if (!row) return <tr key={index} style={{ height: ROW_HEIGHT }} />;
    return (
      <Line
        key={row.key}
        {...{ row, index, columns }}
        connection={asObject(row).reference.connection}
        address={href(placeOf(row))}
        shown={place.object?.key === row.key && place.object.kind === place.subject}
        ticked={ticks?.has(row.key)}
        tabIndex={row.key === tabStop ? 0 : -1}
        handlers={latest}
      />
    );
  };
  return (
    <div ref={scroller} className={styles.scroller}>
      <table
        className={styles.table}
        aria-label={title}
        aria-rowcount={view.matching + 1}
        style={{ minWidth: gutter + least }}
      >
        <thead>
          <tr aria-rowindex={1}>
            <td style={{ width: gutter }}>
              {ticks && (
                <Checkbox aria-label="Select all" checked={ticks.count >= view.matching} onChange={ticks.tickAll} />
              )}
            </td>
            <Headings layout={layout} sizes={sizes} sort={sort} onSort={onSort} onDrag={setDragged} />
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

interface RowHandlers {
  onClick: (event: MouseEvent, row: TableRow) => void;
  onFocus: (key: string) => void;
  onKeyDown: (event: KeyboardEvent<HTMLElement>, row: TableRow, index: number) => void;
  onMouseDown: (event: MouseEvent) => void;
  onContextMenu: (row: TableRow) => void;
  onTick: (key: string, on: boolean) => void;
}

interface LineProps {
  row: TableRow;
  index: number;
  columns: PlacedColumn[];
  connection: string;
  address: string;
  shown: boolean;
  /** Absent where rows have no tick boxes. */
  ticked: boolean | undefined;
  tabIndex: number;
  handlers: RefObject<RowHandlers>;
}

/** One row, which is drawn again only when it changes. */
const Line = memo(function Line(props: LineProps) {
  const { row, index, columns, connection, address, shown, ticked, tabIndex, handlers } = props;
  return (
    <tr
      aria-rowindex={index + 2}
      data-shown={shown || ticked === true}
      style={{ height: ROW_HEIGHT }}
      onClick={(event) => handlers.current.onClick(event, row)}
      onFocus={() => handlers.current.onFocus(row.key)}
      onKeyDown={(event) => handlers.current.onKeyDown(event, row, index)}
      onMouseDown={(event) => handlers.current.onMouseDown(event)}
      onContextMenu={() => handlers.current.onContextMenu(row)}
    >
      <td>
        {ticked !== undefined && (
          <Checkbox
            aria-label={`Select ${row.name}`}
            tabIndex={tabIndex}
            checked={ticked}
            onChange={(on) => handlers.current.onTick(row.key, on)}
          />
        )}
      </td>
      <th scope="row" title={row.name}>
        <span className={styles.name}>
          <a className="truncate" href={address} tabIndex={tabIndex}>
            {row.name}
          </a>
          {row.deletion && <Chip health="working">{row.deletion}</Chip>}
        </span>
      </th>
      {columns.slice(1).map(({ id, position }) => {
        const cell = row.cells[position];
        return (
          <td key={id} title={cell?.type === "time" ? undefined : cell?.text}>
            {cell && <CellValue cell={cell} connection={connection} />}
          </td>
        );
      })}
    </tr>
  );
});
