import { type ConnectionView, commands } from "../bindings";
import { can, plural, servedKind, toast } from "../shared";

export const canSnapshot = (connection: ConnectionView) =>
  can(connection, "live") && !!servedKind(connection, "Namespace");

export async function saveSnapshot(connection: ConnectionView) {
  const saved = await commands.saveSnapshot(connection.id);
  if (!saved) return;
  const done = `Saved ${plural(saved.objects, "object")}, without secret values, as the connection ${saved.name}.`;
  if (saved.gaps.length === 0) toast(done);
  else toast(`${done} ${plural(saved.gaps.length, "kind")} could not be read in full: see GAPS.txt there.`, "warning");
}
