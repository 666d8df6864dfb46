import type { LucideIcon } from "lucide-react";
import type { ComponentType } from "react";
import type { Action, Area, Capability, ConnectionView, KindView, Permission, Reference, Verb } from "../bindings";
import type { Place } from "./place";

export interface PageProps {
  connection: ConnectionView;
  place: Place;
}

export interface PageEntry {
  /** The `page` of a {@link Place}. */
  id: string;
  title: string;
  icon: LucideIcon;
  /** Where the navigation lists it: under the overview, first in an area, at the foot, or (left out) nowhere. */
  listed?: "top" | Area | "foot";
  when?: (connection: ConnectionView) => boolean;
  /** It needs nothing of the connection, so it is there while that cannot be opened. */
  offline?: boolean;
  /** Shown after the title in the navigation. */
  badge?: ComponentType<{ connection: ConnectionView }>;
  component: ComponentType<PageProps>;
}

export interface KindContext {
  connection: ConnectionView;
  kind: KindView;
}

export interface NamedObject {
  reference: Reference;
  name: string;
  namespace: string;
}

export interface ObjectContext extends KindContext, NamedObject {
  /** The word in the object's status column. */
  status: string | null;
  actions: Action[];
}

/** Offered in the detail pane, a row's menu and the command palette; with `runMany`, also for ticked rows. */
export interface ObjectAction {
  id: string;
  label: string;
  icon: LucideIcon;
  /** A button of its own in the detail pane, rather than an entry of its menu. */
  primary?: boolean;
  danger?: boolean;
  /** Set on anything that writes: the action is left out where the kind lacks the verb, and off under the lock. */
  verb?: Verb;
  /** It writes, though by no verb of the kind, and so is off under the lock. */
  writes?: boolean;
  /** The permissions that it takes, where that is not `verb` on the object's own kind. Without one, it is disabled. */
  needs?: Partial<Permission> | Partial<Permission>[];
  /** What the object must offer. Without it, the action is for every object. */
  offer?: Action;
  /** What the connection must be able to do. */
  capability?: Capability;
  /** Any other condition on the kind or the connection. */
  when?: (context: KindContext) => boolean;
  run: (object: ObjectContext) => unknown;
  runMany?: (objects: ObjectContext[]) => unknown;
}

/** An entry of the command palette or the native menu. */
export interface AppCommand {
  id: string;
  label: string;
  icon: LucideIcon;
  run: () => unknown;
}

/** A way to add a connection. Its form is shown in a dialog, and calls `onAdded` with the new connection's id. */
export interface ConnectionForm {
  id: string;
  label: string;
  icon: LucideIcon;
  component: ComponentType<{ onAdded: (connection: string) => void }>;
}

/**
 * What a folder's `feature.ts` adds to the app. A panel with nothing to say renders nothing.
 * A feature that offers slots of its own adds them here with `declare module "../shared/feature"`.
 */
export interface Feature {
  /** Lower comes first, in every list that features share. 50 if left out. */
  order?: number;
  pages?: PageEntry[];
  objectActions?: ObjectAction[];
  /** Above the sections of the detail pane. */
  detailPanels?: ComponentType<ObjectContext>[];
  /** At the right of a table's heading. */
  tableActions?: ComponentType<KindContext>[];
  overviewPanels?: ComponentType<{ connection: ConnectionView }>[];
  connectionForms?: ConnectionForm[];
  commands?: ((connection: ConnectionView | undefined) => AppCommand[])[];
  /** Always mounted: dialogs that open from anywhere. */
  overlays?: ComponentType[];
  /** Always mounted, below the page. */
  footers?: ComponentType[];
}

type Slot = Exclude<keyof Feature, "order">;

let features: Feature[] = [];

export function registerFeatures(all: Feature[]) {
  features = all.toSorted((a, b) => (a.order ?? 50) - (b.order ?? 50));
}

export function contributions<S extends Slot>(slot: S): NonNullable<Feature[S]> {
  return features.flatMap<unknown>((feature) => feature[slot] ?? []) as NonNullable<Feature[S]>;
}
