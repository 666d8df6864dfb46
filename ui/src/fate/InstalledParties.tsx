import { type ConnectionView, commands } from "../bindings";
import { CellValue, numbered, Panel, Row, SimpleTable, useLive, WebLink } from "../shared";
import { Causes, isDown } from "./Causes";
import styles from "./fate.module.css";
import { isCluster } from "./kinds";
import { PartyServices } from "./PartyServices";

/** Found by the labels on their workloads, so it makes no difference what installed them. */
export function InstalledParties({ connection }: { connection: ConnectionView }) {
  const { value: parties } = useLive(commands.watchInstalledParties, [connection.id]);
  if (!parties?.length) return null;
  return (
    <div className={styles.installed}>
      {numbered(parties).map(([key, { namespace, name, partyId, health, hasSpec, modules, pages }]) => (
        <Panel key={key} title={name} actions={<CellValue cell={health} />}>
          <Row gap={3}>
            <span className="muted">
              Party {partyId} in {namespace}
            </span>
            {pages.map(({ label, address }) => (
              <WebLink key={label} address={address}>
                {label} at {address}
              </WebLink>
            ))}
          </Row>
          {isCluster(connection) && (
            <>
              <PartyServices site={{ connection: connection.id, namespace, name }} />
              {isDown(health) && <Causes site={{ connection: connection.id, namespace, name }} />}
            </>
          )}
          <SimpleTable
            label={`Modules of ${name}`}
            columns={["Module", "Pods"]}
            rows={modules.map((module) => [
              <CellValue key="name" cell={module.name} />,
              <CellValue key="pods" cell={module.readiness} />,
            ])}
          />
          {!hasSpec && (
            <p className="muted">Its spec is not on this connection, so a missing module may go unnoticed.</p>
          )}
        </Panel>
      ))}
    </div>
  );
}
