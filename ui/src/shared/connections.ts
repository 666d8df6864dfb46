import { create } from "zustand";
import type { Capability, ConnectionView, KindView } from "../bindings";
import { usePlace } from "./place";

/** Every connection, kept current by the app. */
export const useConnections = create<ConnectionView[]>(() => []);

/** That connection, or the one on screen. */
export function useConnection(id?: string | null): ConnectionView | undefined {
  const onScreen = usePlace((place) => place.connection);
  return useConnections((all) => all.find((connection) => connection.id === (id ?? onScreen)));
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
