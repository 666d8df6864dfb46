import type { ConnectionView, Overview, ProblemGroup } from "../bindings";
import { Message } from "../form";
import { Chip, ConnectionBadge, count, ObjectLink, Panel, Status } from "../shared";
import { Coverage } from "./Coverage";
import styles from "./overview.module.css";

export function Attention({ overview }: { overview: Overview }) {
  const { groups, groupCount } = overview;
  return (
    <Panel
      title="Needs attention"
      actions={groupCount > 0 && <Chip health={groups[0]?.health}>{count(groupCount)}</Chip>}
    >
      <Coverage overview={overview} />
      <ul className={styles.groups}>
        {groups.map((group) => (
          <GroupItem key={`${group.link.kind}/${group.link.key}`} group={group} />
        ))}
        {groupCount > groups.length && (
          <li className="muted">And {count(groupCount - groups.length)} more. Pick a namespace to narrow the list.</li>
        )}
      </ul>
    </Panel>
  );
}

/** With `connection`, it names that one and leads there. */
export function GroupItem({ group, connection }: { group: ProblemGroup; connection?: ConnectionView }) {
  const { link, name, namespace, kindName, health, problems, more } = group;
  return (
    <li data-health={health}>
      <div className={styles.subject}>
        <ObjectLink className="truncate" link={link} connection={connection?.id}>
          {name}
        </ObjectLink>
        <span className="muted">
          {[kindName, namespace].filter(Boolean).join(" in ")}
          {connection && " on"}
        </span>
        {connection && <ConnectionBadge connection={connection} />}
      </div>
      {problems.map((problem) => (
        <div key={`${problem.link.kind}/${problem.link.key}/${problem.status}`} className={styles.problem}>
          <div>
            <Status health={problem.health}>{problem.status}</Status>
            {problem.link.key !== link.key && (
              <ObjectLink className="truncate" link={problem.link} connection={connection?.id}>
                {problem.name}
              </ObjectLink>
            )}
          </div>
          <p title={problem.message}>
            <Message text={problem.message} />
          </p>
        </div>
      ))}
      {more > 0 && <small className="muted">And {count(more)} more like these</small>}
    </li>
  );
}
