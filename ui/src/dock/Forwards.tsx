import { Cable, Copy } from "lucide-react";
import { commands, type ForwardView } from "../bindings";
import {
  attempt,
  Button,
  ConnectionBadge,
  copyText,
  EmptyState,
  IconButton,
  ObjectLink,
  Row,
  SimpleTable,
  Status,
  useConnections,
  WebLink,
} from "../shared";
import styles from "./dock.module.css";

const COLUMNS = ["Local address", "Target", "Connection", "Pod", "Status", "Open", "Actions"];

export function Forwards({ forwards }: { forwards: ForwardView[] }) {
  const connections = useConnections();
  if (forwards.length === 0) {
    return (
      <EmptyState icon={Cable} title="No port is forwarded">
        Choose “Forward a port” on a pod, a workload or a service.
      </EmptyState>
    );
  }
  const cells = ({ id, reference, title, port, address, pod, health, status, connections: open }: ForwardView) => {
    const connection = connections.find((each) => each.id === reference.connection);
    return [
      <WebLink key="address" address={`http://${address}`}>
        {address}
      </WebLink>,
      <ObjectLink key="target" link={reference} connection={reference.connection}>
        {title}:{port}
      </ObjectLink>,
      connection && <ConnectionBadge key="connection" connection={connection} />,
      pod,
      <Status key="status" health={health}>
        {status}
      </Status>,
      open,
      <Row key="actions" gap={1}>
        <IconButton small icon={Copy} label={`Copy ${address}`} onClick={() => copyText(address)} />
        <Button small aria-label={`Stop ${address}`} onClick={() => attempt(() => commands.closeView(id))}>
          Stop
        </Button>
      </Row>,
    ];
  };
  return (
    <div className={styles.forwards}>
      <SimpleTable label="Port forwards" columns={COLUMNS} rows={forwards.map(cells)} />
    </div>
  );
}
