import { ClipboardPaste, CopyPlus, FilePen, FileUp, Globe, Pencil, Plus, Rocket } from "lucide-react";
import type { Action, ConnectionView } from "../bindings";
import { type AppCommand, type Feature, firstNamespace, type ObjectAction, servedKind } from "../shared";
import { DraftCount, DraftsPage } from "./DraftsPage";
import { EditorPage } from "./EditorPage";
import { NewButton } from "./NewButton";
import { NewServiceAction, takesNewService } from "./NewServiceButton";
import { DRAFTS_PAGE, EDITOR_PAGE, openEditor, openEmpty, openFile } from "./open";

function startCommands(connection: ConnectionView | undefined): AppCommand[] {
  if (!connection?.open) return [];
  const { id } = connection;
  const creatable = connection.open.kinds.filter(({ info }) => info.verbs.includes("create"));
  const service = {
    id: "new-service",
    label: "New service from an image",
    icon: Rocket,
    run: () => openEditor({ type: "newService", connection: id, namespace: firstNamespace(id) }),
  };
  return [
    ...(takesNewService(connection) ? [service] : []),
    { id: "new-from-file", label: "New from a file…", icon: FileUp, run: () => openFile(id) },
    { id: "new-from-text", label: "New from pasted text", icon: ClipboardPaste, run: () => openEmpty(id) },
    ...creatable.map(({ info, title }) => ({
      id: `new-${info.id}`,
      label: `New in ${title}`,
      icon: Plus,
      run: () => openEditor({ type: "new", connection: id, kind: info.id, namespace: firstNamespace(id) }),
    })),
  ];
}

const publishing = (front: string, label: string, offer: Action): ObjectAction => ({
  id: `publish-${front}`,
  label,
  icon: Globe,
  verb: "create",
  needs: { kind: front },
  offer,
  when: ({ connection }) => Boolean(servedKind(connection, front)),
  run: ({ reference }) => openEditor({ type: "publish", reference }),
});

export default {
  order: 20,
  pages: [
    {
      id: DRAFTS_PAGE,
      title: "Drafts",
      icon: FilePen,
      listed: "foot",
      badge: DraftCount,
      offline: true,
      component: DraftsPage,
    },
    { id: EDITOR_PAGE, title: "Editor", icon: Pencil, offline: true, component: EditorPage },
  ],
  tableActions: [NewServiceAction, NewButton],
  objectActions: [
    {
      id: "edit",
      label: "Edit",
      icon: Pencil,
      primary: true,
      verb: "update",
      run: ({ reference }) => openEditor({ type: "edit", reference }),
    },
    {
      id: "clone",
      label: "Clone",
      icon: CopyPlus,
      verb: "create",
      // The copy may go to any namespace.
      needs: { access: "read" },
      run: ({ reference }) => openEditor({ type: "clone", reference }),
    },
    publishing("Service", "Expose with a Service", "publishWithService"),
    publishing("Ingress.networking.k8s.io", "Expose with an Ingress", "publishWithIngress"),
  ],
  commands: [startCommands],
} satisfies Feature;
