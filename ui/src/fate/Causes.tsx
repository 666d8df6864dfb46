import { CircleAlert, Hourglass, TriangleAlert } from "lucide-react";
import { type CellView, commands, type ModuleCause, type PartySite } from "../bindings";
import { CellValue, FailureNotice, HEALTH_WORDS, numbered, Row, Section, useLive } from "../shared";
import styles from "./fate.module.css";

/** Following the causes takes several watches, which a list of parties spends only on those that are not up. */
export const isDown = (modules: CellView | null) => modules?.type === "status" && modules.health !== "healthy";

/** Why a party is not up. It draws nothing while all of its workloads are ready. */
export function Causes({ site, frame: Frame = Section }: { site: PartySite; frame?: typeof Section }) {
  const { value, failure } = useLive(commands.watchPartyCauses, [site]);
  if (!failure && !value?.causes.length && !value?.gap) return null;
  return (
    <Frame title={`Why ${site.name} is not up`}>
      <FailureNotice failure={failure} />
      {value?.gap && <p className="muted">{value.gap}</p>}
      <ul className={styles.problems}>
        {numbered(value?.causes ?? []).map(([key, each]) => (
          <Cause key={key} connection={site.connection} {...each} />
        ))}
      </ul>
    </Frame>
  );
}

function Cause({ connection, module, cause: { health, title, text, links } }: ModuleCause & { connection: string }) {
  const Icon = health === "failing" ? CircleAlert : health === "warning" ? TriangleAlert : Hourglass;
  return (
    <li data-health={health}>
      <Icon role="img" aria-label={HEALTH_WORDS[health]} />
      <div>
        <strong>
          {module}: {title}
        </strong>
        <p>{text}</p>
        <Row className={styles.causeLinks}>
          {numbered(links).map(([key, link]) => (
            <CellValue key={key} cell={link} connection={connection} />
          ))}
        </Row>
      </div>
    </li>
  );
}
