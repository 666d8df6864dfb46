import { lockReason } from "./connections";
import type { MenuItem } from "./controls/Overlays";
import { attempt } from "./display/Toasts";
import { contributions, type ObjectAction, type ObjectContext } from "./feature";

export type OfferedAction = Pick<ObjectAction, "id" | "icon" | "primary"> & MenuItem;

/** What can be done to these objects, all of one kind. Every place that offers actions takes them from here. */
export function useObjectActions(objects: ObjectContext[], { ticked = false } = {}): OfferedAction[] {
  const [first] = objects;
  if (!first) return [];
  const applies = ({ verb, when, runMany }: ObjectAction) =>
    (!verb || first.kind.info.verbs.includes(verb)) && (!ticked || runMany) && objects.every(when ?? (() => true));
  const offered = contributions("objectActions").filter(applies);
  return offered
    .toSorted((a, b) => Number(a.danger ?? false) - Number(b.danger ?? false))
    .map((action) => ({
      ...action,
      unavailable: action.verb && lockReason(first.connection),
      run: () => attempt(() => (objects.length === 1 ? action.run(first) : action.runMany?.(objects))),
    }));
}
