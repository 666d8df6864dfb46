import type { TableSort } from "../bindings";
import { go, preference, setPreference, tablePlace, usePreference } from "../shared";
import { type Arrangement, arrange } from "./columns";
import { asParams, type Filter } from "./place";

/** All that decides what a table shows. */
export interface ViewSettings extends Filter {
  kind: string;
  /** Null for a kind that has no namespaces. */
  namespaces: string[] | null;
  sort: TableSort | null;
  arrangement: Arrangement;
}

/** It belongs to a kind, and is offered on every connection that serves that. */
export interface SavedView extends ViewSettings {
  name: string;
}

const STORED = "views";

export const savedViews = () => preference<SavedView[]>(STORED, []);

export function useSavedViews(kind: string) {
  const [all, store] = usePreference<SavedView[]>(STORED, []);
  const without = (name: string) => all.filter((view) => view.kind !== kind || view.name !== name);
  return {
    views: all.filter((view) => view.kind === kind).toSorted((a, b) => a.name.localeCompare(b.name)),
    save: (view: SavedView) => store([...without(view.name), view]),
    remove: (name: string) => store(without(name)),
  };
}

export function openView(connection: string, { kind, search, health, namespaces, sort, arrangement }: SavedView) {
  if (namespaces) setPreference(`namespaces/${connection}`, namespaces);
  setPreference(`sort/${kind}`, sort);
  arrange(kind, arrangement);
  go(tablePlace(connection, kind, asParams({ search, health })));
}
