import type { CellView, FleetOverview, MemberLoad } from "../bindings";
import {
  Bar,
  CellValue,
  count,
  HEALTH_WORDS,
  HealthBar,
  href,
  Notice,
  ObjectLink,
  Panel,
  Row,
  SimpleTable,
  Status,
  tablePlace,
  tally,
} from "../shared";
import styles from "./overview.module.css";

const CLUSTER = "FederatedCluster.core.kubeadmiral.io";

/** The members of a host, and how full they are. */
export function MembersPanel({ connection, fleet }: { connection: string; fleet: FleetOverview }) {
  const { members, gap, cpu, memory } = fleet;
  return (
    <Panel title="Members" actions={cpu && <span className="muted">Requested of allocatable, where ready</span>}>
      {gap && <Notice>There may be more. {gap}</Notice>}
      {!gap && members.length === 0 && (
        <p className="muted">
          No cluster has joined yet. Join one under <a href={href(tablePlace(connection, CLUSTER))}>Member clusters</a>.
        </p>
      )}
      {(cpu || memory) && (
        <div className={styles.gauges}>
          <Total label="CPU" cell={cpu} />
          <Total label="Memory" cell={memory} />
        </div>
      )}
      {members.length > 0 && (
        <SimpleTable
          label="Members"
          columns={["Member", "Status", "Nodes", "CPU", "Memory", "Workloads"]}
          rows={members.map(cells)}
        />
      )}
    </Panel>
  );
}

function Total({ label, cell }: { label: string; cell: CellView | null }) {
  return (
    cell?.type === "bar" && (
      <div>
        <span className="muted">{label}</span>
        <strong>{cell.percent}%</strong>
        <Bar percent={cell.percent} health={cell.health} />
        <small className="muted">{cell.text}</small>
      </div>
    )
  );
}

function cells({ link, name, status, nodes, cpu, memory, workloads }: MemberLoad) {
  return [
    <ObjectLink key="name" link={link}>
      {name}
    </ObjectLink>,
    <CellValue key="status" cell={status} />,
    nodes === null ? "–" : count(nodes),
    cpu ? <CellValue key="cpu" cell={cpu} /> : "–",
    memory ? <CellValue key="memory" cell={memory} /> : "–",
    tally(workloads),
  ];
}

/** A host's workloads by health, and those that are not there yet. */
export function WorkloadsPanel({ connection, fleet }: { connection: string; fleet: FleetOverview }) {
  const { workloads, health, unsettled, unlisted } = fleet;
  const all = <a href={href({ connection, page: "fleet" })}>See all</a>;
  return (
    <Panel title="Federated workloads" actions={all}>
      <HealthBar counts={health} />
      <Row gap={3}>
        <strong>{workloads.exactly === 0 ? "None yet" : `${tally(workloads)} in all`}</strong>
        {health.map((part) => (
          <Status key={part.health} health={part.health}>
            {count(part.count)} {HEALTH_WORDS[part.health]}
          </Status>
        ))}
      </Row>
      <ul className={styles.groups}>
        {unsettled.map(({ link, name, status, cause }) => (
          <li key={`${link.kind}/${link.key}`}>
            <div className={styles.subject}>
              <ObjectLink className="truncate" link={link}>
                {name}
              </ObjectLink>
              <CellValue cell={status} />
            </div>
            {cause && <small className="muted">{cause}</small>}
          </li>
        ))}
        {unlisted > 0 && <li className="muted">And {count(unlisted)} more.</li>}
      </ul>
    </Panel>
  );
}
