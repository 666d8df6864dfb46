import { useMemo, useRef } from "react";
import { commands, type TableQuery, type TableView } from "../bindings";
import { attempt } from "../shared";

export type Ticks = ReturnType<typeof useTicks>;

/** Ticks are keys, so an object that appears after "Select all" is not ticked. Rust names the rows that are out of sight. */
export function useTicks(
  connection: string,
  query: TableQuery,
  view: TableView | undefined,
  setTicked: (edit: (keys: string[]) => string[]) => void,
) {
  const keys = useMemo(() => new Set(query.ticked), [query.ticked]);
  /** The row that was ticked or unticked last, where a range begins. */
  const anchor = useRef<string>(undefined);
  const set = (changed: string[], on: boolean) => {
    const gone = new Set(changed);
    setTicked((keys) => [...keys.filter((key) => !gone.has(key)), ...(on ? changed : [])]);
  };
  const ask = (between: [string, string] | null, on: boolean) =>
    attempt(async () => set(await commands.matchingKeys(connection, { ...query, ticked: [] }, between), on));
  const here = view?.rows.map(({ key }) => key) ?? [];
  return {
    count: keys.size,
    has: (key: string) => keys.has(key),
    /** With `range`, also every row between this one and the last that was changed. */
    tick(key: string, on: boolean, range = false) {
      const from = (range && anchor.current) || key;
      anchor.current = key;
      const ends = [here.indexOf(from), here.indexOf(key)];
      if (ends.includes(-1)) ask([from, key], on);
      else set(here.slice(Math.min(...ends), Math.max(...ends) + 1), on);
    },
    tickAll(on: boolean) {
      anchor.current = undefined;
      if (!on) setTicked(() => []);
      else if (here.length === view?.matching) set(here, true);
      else ask(null, true);
    },
  };
}
