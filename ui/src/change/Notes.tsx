import { useState } from "react";
import type { Note, ReviewChoice, ReviewOffer } from "../bindings";
import { openEditor } from "../editor";
import { Message } from "../form";
import { attempt, Button, CellValue, Notice, numbered } from "../shared";
import styles from "./change.module.css";
import { closeFlow } from "./flow";

export type Answer = (question: string, choice: ReviewChoice) => unknown;

const SHORT_LIST = 6;

/** What a note is about. A long list starts cut short, so that the notes after it stay in sight. */
export function NoteRows({ rows, connection }: { rows: Note["rows"]; connection: string | undefined }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll || rows.length <= SHORT_LIST + 2 ? rows : rows.slice(0, SHORT_LIST);
  if (rows.length === 0) return null;
  return (
    <div>
      <table className={styles.rows}>
        <tbody>
          {numbered(shown).map(([key, row]) => (
            <tr key={key}>
              {numbered(row).map(([key, cell]) => (
                <td key={key}>
                  {cell.type === "text" ? (
                    <Message text={cell.text} />
                  ) : (
                    <CellValue cell={cell} connection={connection} />
                  )}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {shown !== rows && (
        <Button small onClick={() => setShowsAll(true)}>
          Show {rows.length - SHORT_LIST} more
        </Button>
      )}
    </div>
  );
}

export function Offers({
  offers,
  about,
  onAnswer,
}: {
  offers: ReviewOffer[];
  about?: string | undefined;
  onAnswer: Answer;
}) {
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
      {about && <strong>{about}: </strong>}
      {offer.text}
    </Notice>
  ));
}

/** Notes outside a review, each as a notice. */
export function Notes({ notes, connection }: { notes: Note[]; connection: string | undefined }) {
  return numbered(notes).map(([key, { level, text, rows }]) => (
    <Notice key={key} health={level === "info" ? "neutral" : "warning"}>
      <Message text={text} />
      <NoteRows rows={rows} connection={connection} />
    </Notice>
  ));
}
