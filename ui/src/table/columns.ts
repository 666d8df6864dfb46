import { useMemo } from "react";
import type { AddedColumn, Column } from "../bindings";
import { preference, setPreference, toggled, usePreference, useUnchanged } from "../shared";

/** How the user has arranged a table's columns. */
export interface Arrangement {
  /** The ids of the columns that are hidden though they are usually shown, or the reverse. */
  flipped: string[];
  order: string[];
  /** In pixels, of the columns that do not fit themselves to their cells. */
  widths: Partial<Record<string, number>>;
  added: AddedColumn[];
}

const UNTOUCHED: Arrangement = { flipped: [], order: [], widths: {}, added: [] };

export interface PlacedColumn extends Column {
  /** Where its cell is in a row; -1 while the rows do not have it. */
  position: number;
  shown: boolean;
  added: AddedColumn | undefined;
}

// `flipped` has a preference of its own, which earlier releases wrote too.
export function arrange(table: string, edits: Partial<Arrangement>) {
  const { flipped, ...rest } = edits;
  if (flipped) setPreference(`columns/${table}`, flipped);
  if (Object.keys(rest).length > 0) setPreference(`layout/${table}`, { ...preference(`layout/${table}`, {}), ...rest });
}

function useArrangement(table: string): Arrangement {
  const [flipped] = usePreference<string[]>(`columns/${table}`, []);
  const [rest] = usePreference<Partial<Arrangement>>(`layout/${table}`, {});
  return { ...UNTOUCHED, ...rest, flipped };
}

/** The added columns to ask for. A hidden one costs nothing. */
export function useAddedColumns(table: string) {
  const { added, flipped } = useArrangement(table);
  return added.filter(({ id }) => !flipped.includes(id));
}

/** The name stays first. A column that the order does not know follows the one that it usually follows. */
function ordered(columns: PlacedColumn[], order: string[]) {
  const [name, ...rest] = columns;
  const placed = order.flatMap((id) => rest.find((column) => column.id === id) ?? []);
  rest.forEach((column, usual) => {
    if (placed.includes(column)) return;
    const before = rest[usual - 1];
    placed.splice(column.added ? placed.length : before ? placed.indexOf(before) + 1 : 0, 0, column);
  });
  return name ? [name, ...placed] : [];
}

export type ColumnLayout = ReturnType<typeof layOut>;

/** The columns that were sent, as the user has arranged them. `table` names where that is remembered. */
export function useColumns(table: string, sent: Column[] = []) {
  const [columns, arrangement] = useUnchanged([sent, useArrangement(table)] as const);
  return useMemo(() => layOut(table, columns, arrangement), [table, columns, arrangement]);
}

function layOut(table: string, sent: Column[], arrangement: Arrangement) {
  const { flipped, order, widths, added } = arrangement;
  const place = (column: Column, own?: AddedColumn): PlacedColumn => ({
    ...column,
    position: sent.findIndex(({ id }) => id === column.id),
    shown: column.optional === flipped.includes(column.id),
    added: own,
  });
  const usual = sent.filter(({ id }) => !added.some((own) => own.id === id)).map((column) => place(column));
  const own = added.map((own) => place({ id: own.id, title: own.title, width: "wide", optional: false }, own));
  const all = usual.length > 0 ? ordered([...usual, ...own], order) : [];
  const without = (id: string) => ({
    flipped: flipped.filter((other) => other !== id),
    added: added.filter((other) => other.id !== id),
  });
  return {
    arrangement,
    all,
    shown: all.filter(({ shown }) => shown),
    toggle: (id: string) => arrange(table, { flipped: toggled(flipped, id) }),
    /** Puts a column where another is. Nothing takes the name's place. */
    move(id: string, target: string | undefined) {
      const ids = all.slice(1).map((column) => column.id);
      const [from, to] = [ids.indexOf(id), ids.indexOf(target ?? "")];
      if (from >= 0 && to >= 0) arrange(table, { order: ids.toSpliced(from, 1).toSpliced(to, 0, id) });
    },
    resize: (edits: Arrangement["widths"]) => arrange(table, { widths: { ...widths, ...edits } }),
    add(column: AddedColumn) {
      const others = without(column.id);
      arrange(table, { ...others, added: [...others.added, column] });
    },
    remove: (id: string) => arrange(table, without(id)),
    reset: () => arrange(table, { ...UNTOUCHED, added }),
  };
}
