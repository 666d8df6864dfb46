import type { ChangedConnection } from "../bindings";
import { ConnectionBadge, useConnection } from "../shared";

/** History also names connections that are no longer listed. */
export function ConnectionName({ id, name }: ChangedConnection) {
  const connection = useConnection(id);
  return connection ? <ConnectionBadge connection={connection} /> : <span className="muted">{name}</span>;
}
