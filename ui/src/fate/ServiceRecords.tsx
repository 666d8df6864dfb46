import { commands, type Reference } from "../bindings";
import { type ObjectContext, ObjectLink, Section, SimpleTable, useQuery } from "../shared";
import { FATE_CLUSTER } from "./kinds";

/** The ids in a FateCluster's status. They name records of KubeFATE, which is another connection. */
export function ServiceRecords({ reference, status }: ObjectContext) {
  const read = (cluster: Reference, _status: string | null) => commands.serviceRecords(cluster);
  const { value: records } = useQuery(read, reference.kind === FATE_CLUSTER ? [reference, status] : null);
  if (reference.kind !== FATE_CLUSTER || !records?.length) return null;
  const rows = records.map(({ label, id, reference }) => [
    label,
    reference ? (
      <ObjectLink link={reference} connection={reference.connection}>
        {id}
      </ObjectLink>
    ) : (
      id
    ),
  ]);
  return (
    <Section title="In KubeFATE">
      <SimpleTable label="Records in KubeFATE" columns={["Record", "Id"]} rows={rows} />
      {!records[0]?.reference && (
        <p className="muted">To open these, connect to KubeFATE from this cluster's Federation page.</p>
      )}
    </Section>
  );
}
