import { ArrowDown, ArrowUp } from "lucide-react";
import { type KeyboardEvent, type PointerEvent, useRef, useState } from "react";
import type { TableSort } from "../bindings";
import type { Arrangement, ColumnLayout } from "./columns";
import styles from "./table.module.css";

const [NARROWEST, WIDEST] = [48, 1600];
const KEY_STEP = 24;
/** A press that moves less than this is a click. */
const DRAG_START = 6;

export interface HeadingsProps {
  layout: ColumnLayout;
  /** The CSS width of each shown column. */
  sizes: (number | string)[];
  sort: TableSort | null;
  onSort: (sort: TableSort | null) => void;
  /** The widths while an edge is being dragged. */
  onDrag: (widths: Arrangement["widths"] | undefined) => void;
}

const headingsBeside = (part: Element) => [...(part.closest("tr")?.querySelectorAll("th") ?? [])];

/** Each heading sorts by a click, moves by a drag, and has an edge that resizes its column. */
export function Headings({ layout, sizes, sort, onSort, onDrag }: HeadingsProps) {
  const columns = layout.shown;
  const press = useRef<{ x: number; isDrag: boolean }>(undefined);
  const edge = useRef<{ x: number; measured: number[]; by: number }>(undefined);
  const [drop, setDrop] = useState<{ from: number; to: number }>();

  const measure = (part: Element) => headingsBeside(part).map(({ offsetWidth }) => offsetWidth);
  /** The columns before it keep the widths that they have, or its edge would slip from under the pointer. */
  const widened = (position: number, measured: number[], by: number) => {
    const width = (at: number) =>
      Math.round(Math.min(WIDEST, Math.max(NARROWEST, (measured[at] ?? 0) + (at === position ? by : 0))));
    return Object.fromEntries(columns.slice(0, position + 1).map(({ id }, at) => [id, width(at)]));
  };
  const hold = (event: PointerEvent) => event.currentTarget.setPointerCapture?.(event.pointerId);

  return columns.map(({ id, title, added }, position) => {
    const descending = sort?.column === id ? sort.descending : undefined;
    const order = descending === undefined ? undefined : descending ? "descending" : "ascending";
    const onKeyDown = (event: KeyboardEvent) => {
      press.current = undefined;
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || !event.shiftKey || event.altKey) return;
      event.preventDefault();
      if (event.ctrlKey || event.metaKey) layout.move(id, columns[position + step]?.id);
      else layout.resize(widened(position, measure(event.currentTarget), step * KEY_STEP));
    };
    /** The position that this heading has been dragged to, if it is being dragged. */
    const draggedTo = (event: PointerEvent) => {
      if (!press.current || position === 0) return undefined;
      press.current.isDrag ||= Math.abs(event.clientX - press.current.x) > DRAG_START;
      const starts = headingsBeside(event.currentTarget).map((heading) => heading.getBoundingClientRect().left);
      const under = starts.findLastIndex((start) => start <= event.clientX);
      return press.current.isDrag ? Math.max(1, under) : undefined;
    };
    const dragHeading = (event: PointerEvent) => {
      const to = event.buttons === 1 && draggedTo(event);
      if (to) setDrop({ from: position, to });
    };
    // After a quick drag the last move may not be drawn yet, so `drop` cannot be relied on here.
    const dropHeading = (event: PointerEvent) => {
      const to = event.currentTarget.hasPointerCapture?.(event.pointerId) && draggedTo(event);
      if (to) layout.move(id, columns[to]?.id);
    };
    return (
      <th
        key={id}
        scope="col"
        style={{ width: sizes[position] }}
        aria-sort={order}
        data-moving={drop?.from === position || undefined}
        data-drop={
          drop?.to === position && drop.from !== position ? (drop.from < position ? "after" : "before") : undefined
        }
      >
        <button
          type="button"
          title={added?.text}
          aria-keyshortcuts="Shift+ArrowLeft Shift+ArrowRight Control+Shift+ArrowLeft Control+Shift+ArrowRight"
          onClick={() => {
            if (!press.current?.isDrag) onSort(descending ? null : { column: id, descending: descending === false });
          }}
          onKeyDown={onKeyDown}
          onPointerDown={(event) => {
            hold(event);
            press.current = { x: event.clientX, isDrag: false };
          }}
          onPointerMove={dragHeading}
          onPointerUp={dropHeading}
          onLostPointerCapture={() => setDrop(undefined)}
        >
          <span className="truncate">{title}</span>
          {order && (descending ? <ArrowDown /> : <ArrowUp />)}
        </button>
        <span
          aria-hidden
          className={styles.edge}
          title="Drag to resize, or double-click to fit"
          onDoubleClick={() => layout.resize({ [id]: undefined })}
          onPointerDown={(event) => {
            event.preventDefault();
            hold(event);
            edge.current = { x: event.clientX, measured: measure(event.currentTarget), by: 0 };
          }}
          onPointerMove={(event) => {
            if (!edge.current) return;
            edge.current.by = event.clientX - edge.current.x;
            onDrag(widened(position, edge.current.measured, edge.current.by));
          }}
          onLostPointerCapture={() => {
            if (edge.current?.by) layout.resize(widened(position, edge.current.measured, edge.current.by));
            edge.current = undefined;
            onDrag(undefined);
          }}
        />
      </th>
    );
  });
}
