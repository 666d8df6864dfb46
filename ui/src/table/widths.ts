import { useRef } from "react";
import type { CellView, TableRow, Width } from "../bindings";
import { marked } from "../shared";
import type { PlacedColumn } from "./columns";

const CHARACTER = 6.9;
/** Digits are wider than the average letter, which tells in a long number such as a job's id. */
const DIGIT = 8.4;
const PADDING = 22;
/** The chip beside the name of an object that is being deleted. */
const MARK = 100;
const WIDEST: Record<Width, number> = { narrow: 150, medium: 210, wide: 340 };

function needs(cell: CellView | undefined) {
  if (!cell) return 4 * CHARACTER;
  if (cell.type === "time") return (Date.parse(cell.time) > Date.now() ? 7 : 4) * CHARACTER;
  return marked(cell.text).length * (/^\d+$/.test(cell.text) ? DIGIT : CHARACTER) + (cell.type === "status" ? 18 : 0);
}

/** Widths that fit the rows seen so far. They only ever grow, so that scrolling does not make columns jump about. */
export function useColumnWidths(columns: PlacedColumn[], rows: TableRow[]): number[] {
  const known = useRef(new Map<string, number>()).current;
  return columns.map(({ id, title, width, position }) => {
    const mark = (row: TableRow) => (position === 0 && row.deletion ? MARK : 0);
    const widest = Math.max(
      (title.length + 1) * CHARACTER,
      ...rows.map((row) => needs(row.cells[position]) + mark(row)),
    );
    known.set(id, Math.max(known.get(id) ?? 0, Math.min(WIDEST[width], Math.ceil(widest) + PADDING)));
    return known.get(id) ?? 0;
  });
}

/**
 * The CSS width of each column, and the least that the table needs. Columns whose width the user has not chosen share
 * the room that is left. If there is no such column, the last one takes it.
 */
export function sized(fitting: number[], chosen: (number | undefined)[]) {
  const sum = (widths: number[]) => widths.reduce((sum, width) => sum + width, 0);
  const widths = fitting.map((width, at) => chosen[at] ?? width);
  const stretches = (at: number) =>
    chosen[at] === undefined || (at === chosen.length - 1 && !chosen.includes(undefined));
  const shared = sum(widths.filter((_, at) => stretches(at)));
  return {
    sizes: widths.map((width, at) => (stretches(at) ? `${(100 * width) / shared}%` : width)),
    least: sum(widths),
  };
}
