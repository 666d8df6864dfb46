import { can, lockReason } from "./connections";
import type { MenuItem } from "./controls/Overlays";
import { attempt } from "./display/Toasts";
import { contributions, type ObjectAction, type ObjectContext } from "./feature";
import { useDenials } from "./permissions";

export type OfferedAction = Pick<ObjectAction, "id" | "icon" | "primary"> & MenuItem;

interface Options {
  ticked?: boolean;
  /** Fetches the objects to act on, where those given only stand for them. */
  all?: (() => Promise<ObjectContext[]>) | undefined;
}

/** What can be done to these objects, all of one kind. Every place that offers actions takes them from here. */
export function useObjectActions(objects: ObjectContext[], { ticked = false, all }: Options = {}): OfferedAction[] {
  const [first] = objects;
  const applies = ({ verb, offer, capability, when, runMany }: ObjectAction) =>
    first &&
    (!verb || first.kind.info.verbs.includes(verb)) &&
    (!ticked || runMany) &&
    (!capability || can(first.connection, capability)) &&
    (!when || when(first)) &&
    (!offer || objects.every(({ actions }) => actions.includes(offer)));
  const offered = contributions("objectActions")
    .filter(applies)
    .toSorted((a, b) => Number(a.danger ?? false) - Number(b.danger ?? false));
  const kind = first?.kind.info.id ?? "";
  const needed = offered.flatMap((action) => [action.needs ?? {}].flat().map((need) => ({ action, need })));
  const denials = useDenials(
    first?.connection,
    needed.map(({ action, need }) => ({ access: action.verb ?? "read", kind, subresource: null, ...need })),
    objects.map(({ namespace, name }) => ({ kind, namespace, name })),
  );
  if (!first) return [];
  const denialOf = (action: ObjectAction) =>
    denials.find((denial, position) => denial && needed[position]?.action === action);
  return offered.map((action) => ({
    ...action,
    unavailable: (action.verb || action.writes ? lockReason(first.connection) : undefined) ?? denialOf(action),
    run: () =>
      attempt(async () => {
        if (all) return action.runMany?.(await all());
        return objects.length === 1 ? action.run(first) : action.runMany?.(objects);
      }),
  }));
}
