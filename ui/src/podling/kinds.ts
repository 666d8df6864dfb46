import type { ConnectionView } from "../bindings";
import { servedKind } from "../shared";

export const NODE = "podling/Node";

export const isPodling = (connection: ConnectionView | undefined) => servedKind(connection, NODE) !== undefined;

/** Pods and tasks: what runs on a node. */
export const isWork = (kind: string) => kind === "podling/Pod" || kind === "podling/Task";
