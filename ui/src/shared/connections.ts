import { create } from "zustand";
import type { Capability, ConnectionView, KindView } from "../bindings";
import { usePlace } from "./place";
import { usePreference } from "./preferences";

/** Every connection, kept current by the app. */
export const useConnections = create<ConnectionView[]>(() => []);

/** That connection, or the one on screen. */
export function useConnection(id?: string | null): ConnectionView | undefined {
  const onScreen = usePlace((place) => place.connection);
  return useConnections((all) => all.find((connection) => connection.id === (id ?? onScreen)));
}

/** The connections to choose from. A hidden one is among them only while it is chosen. */
export const useOfferedConnections = (...chosen: unknown[]) =>
  useConnections().filter(({ id, settings }) => !settings.hidden || chosen.includes(id));

/** The pinned connections, each group, and then the rest, whose title is empty. */
export function sections(connections: ConnectionView[]) {
  const all: { key: string; title: string; connections: ConnectionView[] }[] = [];
  for (const connection of connections) {
    const { pinned, group } = connection.settings;
    const [key, title] = pinned ? ["pinned", "Pinned"] : [`group/${group}`, group];
    if (all.at(-1)?.key !== key) all.push({ key, title, connections: [] });
    all.at(-1)?.connections.push(connection);
  }
  return all;
}

/** The connections that the user has ticked, to see together or to arrange. */
export function useTickedConnections() {
  const [stored, store] = usePreference<string[]>("ticked-connections", []);
  const ticked = useConnections().filter(({ id }) => stored.includes(id));
  const tick = (connections: ConnectionView[], on: boolean) => {
    const others = stored.filter((id) => connections.every((own) => own.id !== id));
    store(on ? [...others, ...connections.map(({ id }) => id)] : others);
  };
  const has = (connection: ConnectionView) => stored.includes(connection.id);
  return { ticked, has, tick };
}

export const can = (connection: ConnectionView | undefined, capability: Capability) =>
  connection?.open?.capabilities.includes(capability) ?? false;

export const servedKind = (connection: ConnectionView | undefined, kind: string): KindView | undefined =>
  connection?.open?.kinds.find(({ info }) => info.id === kind);

/** Why nothing can be written there, if the lock is on. */
export const lockReason = (connection: ConnectionView) =>
  can(connection, "rendered")
    ? "Rendered objects are read-only. Edit the files that they come from"
    : connection.settings.readOnly
      ? `${connection.settings.name} is locked as read-only`
      : undefined;

/** A Folder, or what was rendered from one. KubeFATE keeps text too, but has no files. */
export const holdsFiles = (connection: ConnectionView) => can(connection, "keepsText") && !can(connection, "live");
