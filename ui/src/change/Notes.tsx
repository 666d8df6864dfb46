import type { Finding, Health, Note, NoteLevel, ReviewChoice, ReviewOffer } from "../bindings";
import { openEditor } from "../editor";
import { attempt, Button, CellValue, Notice, numbered, plural } from "../shared";
import styles from "./change.module.css";
import { closeFlow } from "./flow";

export type Answer = (question: string, choice: ReviewChoice) => unknown;

const LEVELS: Record<NoteLevel, Health> = {
  refusal: "failing",
  danger: "failing",
  warning: "warning",
  unchecked: "neutral",
  info: "neutral",
};

export function Notes({ notes, connection }: { notes: Note[]; connection: string | undefined }) {
  return numbered(notes).map(([key, { level, text, rows }]) => (
    <Notice key={key} health={LEVELS[level]}>
      {text}
      {rows.length > 0 && (
        <table className={styles.rows}>
          <tbody>
            {numbered(rows).map(([key, row]) => (
              <tr key={key}>
                {numbered(row).map(([key, cell]) => (
                  <td key={key}>
                    <CellValue cell={cell} connection={connection} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      )}
    </Notice>
  ));
}

export function Findings({ findings }: { findings: Finding[] }) {
  return (["error", "warning"] as const).map((severity) => {
    const own = findings.filter((finding) => finding.severity === severity);
    return (
      own.length > 0 && (
        <Notice key={severity} health={severity === "error" ? "failing" : "warning"}>
          <strong>{plural(own.length, severity)} in the draft</strong>
          <ul>
            {numbered(own).map(([key, { path, message }]) => (
              <li key={key}>
                {path && <code>{path} </code>}
                {message}
              </li>
            ))}
          </ul>
        </Notice>
      )
    );
  });
}

export function Offers({ offers, onAnswer }: { offers: ReviewOffer[]; onAnswer: Answer }) {
  const take = (offer: ReviewOffer) => {
    if (offer.type === "instead") return onAnswer(offer.question, offer.choice);
    closeFlow();
    return attempt(() => openEditor({ type: "edit", reference: offer.reference }));
  };
  return offers.map((offer) => (
    <Notice
      key={offer.label}
      health="working"
      action={
        <Button small onClick={() => take(offer)}>
          {offer.label}
        </Button>
      }
    >
      {offer.text}
    </Notice>
  ));
}
