import { ScrollText } from "lucide-react";
import { useState } from "react";
import { commands, type FleetCopies } from "../bindings";
import { CellValue, EmptyState, Loading, type NamedObject, Select, useConnection, useLive } from "../shared";
import styles from "./dock.module.css";
import { Logs } from "./Logs";

/** An object's logs. Those of a federated workload are in its members. */
export function WorkloadLogs({ object }: { object: NamedObject }) {
  const isOpen = !!useConnection(object.reference.connection)?.open;
  const { value, pending } = useLive(commands.watchFleetCopies, isOpen ? [object.reference] : null);
  if (pending) return <Loading />;
  return value && isOpen ? <MemberLogs object={object} copies={value} /> : <Logs object={object} />;
}

function MemberLogs({ object, copies: { members } }: { object: NamedObject; copies: FleetCopies }) {
  const [chosen, choose] = useState<string>();
  const first = members.find(({ access }) => access.state === "reached") ?? members[0];
  const member = members.find(({ cluster }) => cluster === chosen) ?? first;
  if (!member)
    return (
      <EmptyState icon={ScrollText} title="It runs in no member">
        Its logs follow once KubeAdmiral has placed it.
      </EmptyState>
    );
  const { cluster, ready, status, access } = member;
  return (
    <>
      <div className={styles.toolbar}>
        <Select aria-label="Member" value={cluster} onChange={(event) => choose(event.target.value)}>
          {members.map(({ cluster }) => (
            <option key={cluster}>{cluster}</option>
          ))}
        </Select>
        <CellValue cell={status} />
        {ready && <span className="muted">{ready} ready</span>}
      </div>
      {access.state === "reached" && (
        // It starts afresh once the copy has arrived.
        <Logs key={`${cluster}/${access.pods}`} object={{ ...object, reference: access.reference }} />
      )}
      {access.state === "searching" && <Loading>Looking for the connection to {cluster}…</Loading>}
      {access.state === "unreached" && (
        <EmptyState icon={ScrollText} title={`Its pods run in ${cluster}`}>
          Their logs cannot be read: {access.why}. Open a connection to {cluster}, and they follow here.
        </EmptyState>
      )}
    </>
  );
}
