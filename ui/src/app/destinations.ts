import {
  Boxes,
  Database,
  Globe,
  KeyRound,
  type LucideIcon,
  Network,
  Puzzle,
  Server,
  SlidersHorizontal,
  Waypoints,
} from "lucide-react";
import type { Area, ConnectionView } from "../bindings";
import { contributions, type PageEntry, type Place, tablePlace } from "../shared";

export const AREAS: Record<Area, { title: string; icon: LucideIcon }> = {
  cluster: { title: "Cluster", icon: Server },
  workloads: { title: "Workloads", icon: Boxes },
  network: { title: "Network", icon: Network },
  config: { title: "Configuration", icon: SlidersHorizontal },
  storage: { title: "Storage", icon: Database },
  fleet: { title: "Fleet", icon: Globe },
  fate: { title: "FATE", icon: Waypoints },
  access: { title: "Access", icon: KeyRound },
  other: { title: "More kinds", icon: Puzzle },
};

export interface Destination extends Pick<PageEntry, "title" | "icon" | "listed" | "badge"> {
  place: Place;
  /** The API group, where the title alone may be ambiguous. */
  group?: string;
  /** What kubectl calls it for short: `po`, `svc`. */
  shortNames?: string[];
}

/** Every page and table of a connection, for the navigation and the command palette. */
export function destinations(connection: ConnectionView): Destination[] {
  const pages = contributions("pages").filter(
    (page) => page.listed && (connection.open || page.offline) && (page.when?.(connection) ?? true),
  );
  return [
    ...pages.map((page) => ({ ...page, place: { connection: connection.id, page: page.id } })),
    ...(connection.open?.kinds ?? []).map(({ info, title, area, group }) => ({
      title,
      icon: AREAS[area].icon,
      listed: area,
      shortNames: info.shortNames,
      place: tablePlace(connection.id, info.id),
      group: area === "other" ? group || "core" : undefined,
    })),
  ];
}
