import type { Overview, ProblemGroup } from "../bindings";
import { Message } from "../form";
import { Chip, count, ObjectLink, Panel, Status } from "../shared";
import { Coverage } from "./Coverage";
import styles from "./overview.module.css";

export function Attention({ overview }: { overview: Overview }) {
  const { concerns, concernCount } = overview;
  return (
    <Panel
      title="Needs attention"
      actions={concernCount > 0 && <Chip health={concerns[0]?.health}>{count(concernCount)}</Chip>}
    >
      <Coverage overview={overview} />
      <ul className={styles.concerns}>
        {concerns.map((concern) => (
          <ConcernItem key={`${concern.link.kind}/${concern.link.key}`} concern={concern} />
        ))}
        {concernCount > concerns.length && (
          <li className="muted">
            And {count(concernCount - concerns.length)} more. Pick a namespace to narrow the list.
          </li>
        )}
      </ul>
    </Panel>
  );
}

function ConcernItem({
  concern: { link, name, namespace, kindName, health, symptoms, more },
}: {
  concern: ProblemGroup;
}) {
  return (
    <li data-health={health}>
      <div className={styles.subject}>
        <ObjectLink className="truncate" link={link}>
          {name}
        </ObjectLink>
        <span className="muted">{[kindName, namespace].filter(Boolean).join(" in ")}</span>
      </div>
      {symptoms.map((symptom) => (
        <div key={`${symptom.link.kind}/${symptom.link.key}/${symptom.status}`} className={styles.symptom}>
          <div>
            <Status health={symptom.health}>{symptom.status}</Status>
            {symptom.link.key !== link.key && (
              <ObjectLink className="truncate" link={symptom.link}>
                {symptom.name}
              </ObjectLink>
            )}
          </div>
          <p title={symptom.message}>
            <Message text={symptom.message} />
          </p>
        </div>
      ))}
      {more > 0 && <small className="muted">And {count(more)} more like these</small>}
    </li>
  );
}
