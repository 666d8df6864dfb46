import { Rocket } from "lucide-react";
import type { ConnectionView } from "../bindings";
import { attempt, Button, can, type KindContext, servedKind, useNamespaces } from "../shared";
import styles from "./editor.module.css";
import { openEditor } from "./open";

const DEPLOYMENT = "Deployment.apps";

export const takesNewService = (connection: ConnectionView) =>
  Boolean(servedKind(connection, DEPLOYMENT)) && !can(connection, "rendered");

export function NewServiceButton({ connection, namespace }: { connection: ConnectionView; namespace: string | null }) {
  const open = () => attempt(() => openEditor({ type: "newService", connection: connection.id, namespace }));
  return (
    takesNewService(connection) && (
      <Button
        icon={Rocket}
        aria-label="New service"
        title="A Deployment with its Service and all that goes with them, in one form"
        onClick={open}
      >
        <span className={styles.spared}>New service</span>
      </Button>
    )
  );
}

/** On the table of Deployments. On that of Services it would be taken for New. */
export function NewServiceAction({ connection, kind }: KindContext) {
  const [[namespace = null]] = useNamespaces(connection.id);
  return kind.info.id === DEPLOYMENT && <NewServiceButton connection={connection} namespace={namespace} />;
}
