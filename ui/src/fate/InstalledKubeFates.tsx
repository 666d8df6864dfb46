import { Plug } from "lucide-react";
import { type ConnectionView, commands, type KubeFateService } from "../bindings";
import { attempt, Button, CellValue, go, ObjectLink, Panel, SimpleTable, useLive } from "../shared";
import styles from "./fate.module.css";
import { federationPlace } from "./kinds";

export function InstalledKubeFates({ connection }: { connection: ConnectionView }) {
  const { value: installed } = useLive(commands.watchInstalledKubefates, [connection.id]);
  if (!installed?.length) return null;
  const connect = (service: KubeFateService) =>
    attempt(async () => go(federationPlace(await commands.connectKubefate(connection.id, service))));
  const rows = installed.map(({ service, status }) => {
    const key = `${service.namespace}/${service.name}`;
    return [
      <ObjectLink key="service" link={{ kind: "Service", key }}>
        {key}
      </ObjectLink>,
      <CellValue key="status" cell={status} />,
      <Button key="connect" small icon={Plug} aria-label={`Connect to ${key}`} onClick={() => connect(service)}>
        Connect
      </Button>,
    ];
  });
  return (
    <Panel
      title="KubeFATE in this cluster"
      className={styles.parties}
      actions={<span className="muted">Its connection has the parties that it installed</span>}
    >
      <SimpleTable label="KubeFATE services" columns={["Service", "Status", "Actions"]} rows={rows} />
    </Panel>
  );
}
