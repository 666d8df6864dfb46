import { Bookmark, Table } from "lucide-react";
import type { ConnectionView } from "../bindings";
import { type Feature, servedKind } from "../shared";
import { TablePage } from "./TablePage";
import { openView, savedViews } from "./views";

function viewCommands(connection: ConnectionView | undefined) {
  return savedViews().flatMap((view) => {
    const kind = connection && servedKind(connection, view.kind);
    if (!kind) return [];
    const run = () => openView(connection.id, view);
    return { id: `view/${view.kind}/${view.name}`, label: `${kind.title}: ${view.name}`, icon: Bookmark, run };
  });
}

export default {
  pages: [{ id: "kind", title: "Table", icon: Table, component: TablePage }],
  commands: [viewCommands],
} satisfies Feature;
