import { Check, CircleHelp, Ellipsis, X } from "lucide-react";
import type { ReachAnswer, ReachReason, ReachView } from "../bindings";
import { Notes } from "../change";
import { type Answer, CellValue, Loading, Notice, numbered, Status } from "../shared";
import { VERDICTS } from "./names";
import styles from "./reach.module.css";

/** An answer: its sentence, then the rules behind it, with links to their policies. */
export function AnswerView({ answer: { value: view, failure, pending } }: { answer: Answer<ReachView<ReachAnswer>> }) {
  const error = failure ?? (view?.state === "failed" ? view.error : undefined);
  if (error) return <Notice health="warning">{error.message}</Notice>;
  if (view?.state !== "shown") return <Loading />;
  const { verdict, headline, routes, notes } = view.value;
  const remarks = notes.filter((note) => note.level === "info").map((note) => note.text);
  return (
    <div className={styles.answer} aria-busy={pending}>
      <p className={styles.headline} data-health={VERDICTS[verdict].health} role="status">
        {headline}
      </p>
      {numbered(routes).map(([key, route]) => (
        <div key={key} className={styles.route}>
          {routes.length > 1 && <Status health={VERDICTS[route.verdict].health}>{route.title}</Status>}
          <ul>
            {numbered(route.reasons).map(([key, reason]) => (
              <Reason key={key} reason={reason} />
            ))}
          </ul>
        </div>
      ))}
      <Notes notes={notes.filter((note) => note.level !== "info")} connection={undefined} />
      <p className={styles.remark}>{remarks.join(" ")}</p>
    </div>
  );
}

const ICONS = { healthy: Check, failing: X, warning: CircleHelp, working: Ellipsis, neutral: Ellipsis };

function Reason({ reason: { health, parts } }: { reason: ReachReason }) {
  const Icon = ICONS[health];
  return (
    <li className={styles.reason} data-health={health}>
      <Icon />
      <p>
        {numbered(parts).map(([key, part]) => (
          <CellValue key={key} cell={part} />
        ))}
      </p>
    </li>
  );
}
