import { type ActedOn, type ConnectionView, commands, type Permission } from "../bindings";
import { can } from "./connections";
import { useQuery } from "./live";

/** For each permission, why the server would deny it on one of the objects. Until it has answered, nothing is denied. */
export function useDenials(connection: ConnectionView | undefined, permissions: Permission[], objects: ActedOn[]) {
  const asked = connection && can(connection, "permissions") && permissions.length > 0;
  const { value, pending } = useQuery(commands.denials, asked ? [connection.id, permissions, objects] : null);
  return permissions.map((_, position) => (asked && !pending && value?.[position]) || undefined);
}
