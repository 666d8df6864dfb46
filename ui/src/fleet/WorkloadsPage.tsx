import { Network } from "lucide-react";
import { useState } from "react";
import { commands, type FleetWorkload } from "../bindings";
import {
  CellValue,
  Chip,
  count,
  EmptyState,
  FailedState,
  Loading,
  ObjectLink,
  Page,
  type PageProps,
  Panel,
  plural,
  Row,
  SearchInput,
  SimpleTable,
  Status,
  seen,
  tally,
  useLive,
} from "../shared";
import styles from "./fleet.module.css";
import { Warnings } from "./Preview";

export function WorkloadsPage({ connection }: PageProps) {
  const [search, setSearch] = useState("");
  const { value, failure } = useLive(commands.watchFleetWorkloads, [connection.id, search]);
  const box = (
    <SearchInput
      aria-label="Search federated workloads"
      placeholder="Search"
      value={search}
      onChange={(event) => setSearch(event.target.value)}
    />
  );
  return (
    <Page title="Federated workloads" note={value && tally(value.total)} actions={box}>
      {failure && <FailedState failure={failure} />}
      {!failure && !value && <Loading />}
      {value && <Warnings warnings={value.notes} />}
      {value?.total.exactly === 0 && (
        <EmptyState icon={Network} title={search ? "No workload matches" : "No workload names a policy yet"}>
          {!search && "Edit a workload, and pick a policy in its Fleet section."}
        </EmptyState>
      )}
      {value && value.rows.length > 0 && (
        <Panel>
          <SimpleTable
            label="Federated workloads"
            columns={["Workload", "Status", "Policy", "Propagation", "Ready / scheduled", "If rescheduled now"]}
            rows={value.rows.map(cells)}
          />
          {seen(value.total) > value.rows.length && (
            <p className="muted">Showing the first {count(value.rows.length)}. Search to find others.</p>
          )}
        </Panel>
      )}
    </Page>
  );
}

function cells({
  subject,
  status,
  cause,
  policy,
  propagation,
  members,
  hidden,
  differs,
  fails,
  warnings,
}: FleetWorkload) {
  return [
    <div key="name" className={styles.workload}>
      <ObjectLink link={subject.link}>{subject.name}</ObjectLink>
      <small className="muted">{[subject.kind, subject.namespace].filter(Boolean).join(" in ")}</small>
    </div>,
    <span key="status" title={cause ?? undefined}>
      <CellValue cell={status} />
    </span>,
    policy && <CellValue cell={policy} />,
    propagation ? <CellValue cell={propagation} /> : <Status health="neutral">Not scheduled yet</Status>,
    <Row key="placed" gap={1}>
      {members.map(
        (member) =>
          member.type === "status" && (
            <Chip key={member.text} health={member.health === "healthy" ? undefined : member.health}>
              {member.text}
            </Chip>
          ),
      )}
      {hidden > 0 && <span className="muted">+{count(hidden)}</span>}
    </Row>,
    <Row key="preview">
      <span className={styles.verdict} data-health={differs ? (fails ? "failing" : "warning") : "neutral"}>
        {differs ?? "Changes nothing"}
      </span>
      {warnings > 0 && <Chip health="warning">{plural(warnings, "warning")}</Chip>}
    </Row>,
  ];
}
