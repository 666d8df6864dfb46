import { type ConnectionView, commands } from "../bindings";
import { CellValue, Facts, numbered, Panel, SimpleTable, useLive } from "../shared";
import styles from "./fate.module.css";

/** Found by the labels on their workloads, so it makes no difference what installed them. */
export function InstalledParties({ connection }: { connection: ConnectionView }) {
  const { value: parties } = useLive(commands.watchInstalledParties, [connection.id]);
  if (!parties?.length) return null;
  return (
    <div className={styles.installed}>
      {numbered(parties).map(([key, { namespace, name, partyId, health, modules, pages }]) => (
        <Panel key={key} title={`Party ${partyId || name} in ${namespace}`} actions={<CellValue cell={health} />}>
          {pages.length > 0 && <Facts facts={pages} />}
          <SimpleTable
            label={`Modules of ${name}`}
            columns={["Module", "Pods"]}
            rows={modules.map((module) => [
              <CellValue key="name" cell={module.name} />,
              <CellValue key="pods" cell={module.readiness} />,
            ])}
          />
        </Panel>
      ))}
    </div>
  );
}
