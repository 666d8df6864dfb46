import { CircleAlert, CircleCheck, CircleHelp, Info, type LucideIcon, OctagonX, TriangleAlert } from "lucide-react";
import type { Health, Note, NoteLevel, Outcome, Verdict, VerdictNote } from "../bindings";
import { Message } from "../form";
import { numbered } from "../shared";
import { NoteRows } from "./Notes";
import styles from "./verdict.module.css";

const OUTCOMES: Record<Outcome, LucideIcon> = {
  safe: CircleCheck,
  unchecked: CircleHelp,
  consequences: TriangleAlert,
  refused: OctagonX,
  held: CircleAlert,
  noChange: Info,
};

const LEVELS: Record<NoteLevel, { icon: LucideIcon; health: Health; word: string }> = {
  refusal: { icon: OctagonX, health: "failing", word: "Refused" },
  danger: { icon: CircleAlert, health: "failing", word: "Danger" },
  warning: { icon: TriangleAlert, health: "warning", word: "Warning" },
  unchecked: { icon: CircleHelp, health: "neutral", word: "Not checked" },
  info: { icon: Info, health: "neutral", word: "Note" },
};

const NAMED_STEPS = 3;

/** The sentence that Review leads with. It stays in sight while the rest scrolls. */
export function VerdictBanner({ verdict: { outcome, health, headline, summary } }: { verdict: Verdict }) {
  const Icon = OUTCOMES[outcome];
  return (
    <section className={styles.verdict} data-health={health} aria-label="Verdict">
      <Icon />
      <div role={outcome === "refused" ? "alert" : "status"}>
        <h3>{headline}</h3>
        <p>{summary}</p>
      </div>
    </section>
  );
}

/** Notes in the order given, each with its level as a colour and a word. */
export function Consequences({ notes, compact = false }: { notes: VerdictNote[]; compact?: boolean }) {
  return (
    notes.length > 0 && (
      <ul className={styles.consequences} data-compact={compact || undefined} aria-label="Consequences">
        {numbered(notes).map(([key, { note, connection, steps }]) => (
          <Consequence key={key} note={note} connection={connection ?? undefined} steps={steps} />
        ))}
      </ul>
    )
  );
}

function Consequence({ note, connection, steps }: { note: Note; connection: string | undefined; steps: string[] }) {
  const { icon: Icon, health, word } = LEVELS[note.level];
  const others = steps.length - NAMED_STEPS;
  return (
    <li data-health={health}>
      <span className={styles.level}>
        <Icon />
        {word}
      </span>
      <div>
        <p>
          <Message text={note.text} />
        </p>
        <NoteRows rows={note.rows} connection={connection} />
        {steps.length > 0 && (
          <small className="muted">
            {steps.slice(0, NAMED_STEPS).join(", ")}
            {others > 0 && ` and ${others} more`}
          </small>
        )}
      </div>
    </li>
  );
}
