import { ChevronDown, ClipboardPaste, FileUp, Plus } from "lucide-react";
import { attempt, Button, can, type KindContext, Menu, useDenials, useNamespaces } from "../shared";
import styles from "./editor.module.css";
import { openEditor, openEmpty, openFile } from "./open";

/** Writing a draft changes nothing, so it is offered under the read-only lock too. */
export function NewButton({ connection: view, kind: { info } }: KindContext) {
  const connection = view.id;
  const [[namespace = null]] = useNamespaces(connection);
  const [denial] = useDenials(
    view,
    [{ access: "create", kind: info.id, subresource: null }],
    [{ kind: info.id, namespace: namespace ?? "", name: "" }],
  );
  if (!info.verbs.includes("create") || can(view, "rendered")) return null;
  const others = [
    { label: "From a file…", icon: FileUp, run: () => attempt(() => openFile(connection)) },
    {
      label: "From pasted text",
      icon: ClipboardPaste,
      run: () => attempt(() => openEmpty(connection, info.apiVersion ? null : info.id)),
    },
  ];
  return (
    <div className={styles.split}>
      <Button
        variant="primary"
        icon={Plus}
        unavailable={denial}
        onClick={() => attempt(() => openEditor({ type: "new", connection, kind: info.id, namespace }))}
      >
        New
      </Button>
      <Menu items={others}>
        <Button variant="primary" icon={ChevronDown} aria-label="Other ways to start" />
      </Menu>
    </div>
  );
}
