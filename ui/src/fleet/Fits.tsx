import { commands, type FitSubject, type MemberFits } from "../bindings";
import type { ReviewPanelProps } from "../change";
import type { EditorPanelProps } from "../editor";
import { FoldedWorkload, isProminent, Notes, usePausedRevision } from "../placement";
import {
  FailureNotice,
  LinkedConnection,
  Loading,
  Notice,
  numbered,
  type ObjectContext,
  Section,
  useLive,
} from "../shared";
import { hostsFleet } from "./kinds";
import styles from "./members.module.css";

/** How each member's copy would fare on its nodes. `brief` is for Review, whose verdict has the notes. */
function Fits({ value: { fits, unchecked, awaited }, brief }: { value: MemberFits; brief?: boolean }) {
  const remarks = brief ? [] : unchecked;
  if (fits.length + remarks.length + awaited.length === 0) return null;

  return (
    <Section title="On the members' nodes">
      {numbered(fits).map(([key, { connection, headline, preview }]) => (
        <LinkedConnection key={key} value={connection}>
          <div className={styles.fit}>
            <Notice health={preview.health}>
              <strong>{headline}</strong>
            </Notice>
            {!brief && <Notes notes={preview.notes.filter((note) => isProminent(note) && note.rows.length === 0)} />}
            <FoldedWorkload preview={preview} label={false}>
              Where and why
            </FoldedWorkload>
          </div>
        </LinkedConnection>
      ))}
      {awaited.length > 0 && <Loading>Asking {awaited.join(", ")}…</Loading>}
      {remarks.map((text) => (
        <p key={text} className="muted">
          {text}
        </p>
      ))}
    </Section>
  );
}

export function LiveFits({ subject }: { subject: FitSubject }) {
  const { value, failure } = useLive(commands.watchMemberFits, [subject]);
  return value ? <Fits value={value} /> : <FailureNotice failure={failure} />;
}

export function DetailFits({ connection, reference }: ObjectContext) {
  const key = `${reference.kind}/${reference.key}`;
  return hostsFleet(connection) && <LiveFits key={key} subject={{ type: "stored", reference }} />;
}

export function EditorFits({ connection, draft, document, revision }: EditorPanelProps) {
  const asked = usePausedRevision(revision);
  return hostsFleet(connection) && <LiveFits subject={{ type: "draft", draft, document, revision: asked }} />;
}

export function ReviewFits({ previews }: ReviewPanelProps) {
  return <Fits value={previews.members} brief />;
}
