import { Pencil } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { commands, type NodePreview, type Placements } from "../bindings";
import { type EditorPanelProps, openEditor } from "../editor";
import { Message } from "../form";
import {
  type Answer,
  attempt,
  Button,
  FailureNotice,
  Notice,
  numbered,
  type ObjectContext,
  Section,
  Spinner,
  useLive,
} from "../shared";
import { Evictions } from "./Evictions";
import { isProminent, Notes, Shares } from "./parts";
import styles from "./placement.module.css";
import { Ranking, Remedies } from "./Ranking";
import { StoragePlacement } from "./StoragePlacement";

const TYPING_PAUSE_MS = 120;

/** The draft's revision, once typing has paused. */
export function usePausedRevision(revision: number) {
  const [asked, setAsked] = useState(revision);
  useEffect(() => {
    const timer = setTimeout(setAsked, TYPING_PAUSE_MS, revision);
    return () => clearTimeout(timer);
  }, [revision]);
  return asked;
}

export function DraftPlacement({ draft, revision }: EditorPanelProps) {
  const asked = usePausedRevision(revision);
  return <Previews answer={useLive(commands.watchPlacement, [{ type: "draft", draft, revision: asked }])} />;
}

interface FoldedProps {
  preview: NodePreview;
  label: string | false;
  /** What invites the user to unfold it. */
  children: ReactNode;
}

export function FoldedWorkload({ preview, label, children }: FoldedProps) {
  return (
    <details className={styles.more}>
      <summary>
        <span className={styles.outcome} data-health={preview.health}>
          {label && `${label}: `}
          <Message text={preview.headline} />
        </span>
        {children}
      </summary>
      <div className={styles.preview}>
        <Evictions preemption={preview.preemption} />
        <PendingRemedies preview={preview} />
        <Reasons preview={preview} />
      </div>
    </details>
  );
}

function Previews({ answer: { value, failure, pending } }: { answer: Answer<Placements> }) {
  const total = value ? value.workloads.length + value.storage.length : 0;
  if (!failure && total === 0) return null;
  return (
    <Section title="Where it would run" actions={pending && <Spinner />}>
      <FailureNotice failure={failure} />
      {numbered(value?.storage ?? []).map(([key, preview]) => (
        <StoragePlacement key={key} preview={preview} named={total > 1} />
      ))}
      {numbered(value?.workloads ?? []).map(([key, preview]) => (
        <WorkloadPlacement key={key} preview={preview} named={total > 1} />
      ))}
    </Section>
  );
}

/** A note with rows restates the evictions for Review, and these panels draw those in full. */
const ownNotes = ({ notes }: NodePreview) => notes.filter(({ rows }) => rows.length === 0);

function PendingRemedies({ preview: { pending, stuck, first } }: { preview: NodePreview }) {
  return pending > 0 && <Remedies remedies={(stuck ?? first).remedies} />;
}

function Reasons({ preview }: { preview: NodePreview }) {
  const { kind, first, stuck, byNode, byZone, preemption } = preview;
  const spreads = kind !== "Pod" && byNode.length > 0;
  return (
    <>
      {spreads && byZone.length > 1 && <Shares label="Pods by zone" shares={byZone} />}
      {spreads && <Shares label="Pods by node" shares={byNode} />}
      {stuck && <Ranking ranking={stuck} />}
      <Ranking ranking={first} evicts={preemption.victims.length > 0} />
      <Notes notes={ownNotes(preview).filter((note) => !isProminent(note))} />
    </>
  );
}

/** One of several is named, and its reasons start folded. */
function WorkloadPlacement({ preview, named }: { preview: NodePreview; named: boolean }) {
  const { kind, name, headline, health, preemption } = preview;
  return (
    <div className={styles.preview}>
      <Notice health={health}>
        {named && `${kind} ${name}: `}
        <strong>
          <Message text={headline} />
        </strong>
      </Notice>
      <Notes notes={ownNotes(preview).filter(isProminent)} />
      <Evictions preemption={preemption} />
      <PendingRemedies preview={preview} />
      {named ? (
        <details className={styles.more}>
          <summary>Where and why: {name}</summary>
          <div className={styles.preview}>
            <Reasons preview={preview} />
          </div>
        </details>
      ) : (
        <Reasons preview={preview} />
      )}
    </div>
  );
}

export function PendingPod({ actions, reference }: ObjectContext) {
  const waits = actions.includes("explainPending");
  const { value, failure } = useLive(commands.watchPlacement, waits ? [{ type: "pod", reference }] : null);
  const preview = value?.workloads[0];
  if (!waits || (!preview && !failure)) return null;
  const edit = (
    <Button small icon={Pencil} onClick={() => attempt(() => openEditor({ type: "workload", reference }))}>
      Edit its spec
    </Button>
  );
  return (
    <Section title="Why it is pending" actions={edit}>
      <FailureNotice failure={failure} />
      {preview && (
        <div className={styles.preview}>
          {preview.pending === 0 && (
            <Notice health={preview.health === "healthy" ? "working" : preview.health}>
              {preview.health === "healthy" && "Nothing that is modelled holds it back. "}
              <Message text={preview.headline} />.
            </Notice>
          )}
          <Evictions preemption={preview.preemption} />
          {preview.pending > 0 && <Remedies remedies={preview.first.remedies} />}
          <Ranking linked ranking={preview.first} evicts={preview.preemption.victims.length > 0} />
          <Notes notes={ownNotes(preview)} />
        </div>
      )}
    </Section>
  );
}
