import { Pencil } from "lucide-react";
import { useEffect, useState } from "react";
import { commands, type NodePreview, type Placements } from "../bindings";
import type { ReviewPanelProps } from "../change";
import { type EditorPanelProps, openEditor } from "../editor";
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

export function DraftPlacement({ draft, revision }: EditorPanelProps) {
  const [asked, setAsked] = useState(revision);
  useEffect(() => {
    const timer = setTimeout(setAsked, TYPING_PAUSE_MS, revision);
    return () => clearTimeout(timer);
  }, [revision]);
  return <Previews answer={useLive(commands.watchPlacement, [{ type: "draft", draft, revision: asked }])} />;
}

export function ReviewPlacement({ previews }: ReviewPanelProps) {
  return <Previews brief answer={{ value: previews.placements, failure: undefined, pending: false }} />;
}

function Previews({
  answer: { value, failure, pending },
  brief = false,
}: {
  answer: Answer<Placements>;
  brief?: boolean;
}) {
  const total = value ? value.workloads.length + value.storage.length : 0;
  if (!failure && total === 0) return null;
  return (
    <Section title="Where it would run" actions={pending && <Spinner />}>
      <FailureNotice failure={failure} />
      {numbered(value?.storage ?? []).map(([key, preview]) => (
        <StoragePlacement key={key} preview={preview} named={total > 1} />
      ))}
      {numbered(value?.workloads ?? []).map(([key, preview]) => (
        <WorkloadPlacement key={key} preview={preview} named={total > 1} brief={brief || total > 1} />
      ))}
    </Section>
  );
}

/** A note with rows restates the evictions for Review, and these panels draw those in full. */
const ownNotes = ({ notes }: NodePreview) => notes.filter(({ rows }) => rows.length === 0);

function WorkloadPlacement({ preview, named, brief }: { preview: NodePreview; named: boolean; brief: boolean }) {
  const { kind, name, headline, health, first, stuck, byNode, byZone, pending, preemption } = preview;
  const notes = ownNotes(preview);
  const spreads = kind !== "Pod" && byNode.length > 0;
  const reasons = (
    <>
      {brief && <Evictions preemption={preemption} />}
      {spreads && byZone.length > 1 && <Shares label="Pods by zone" shares={byZone} />}
      {spreads && <Shares label="Pods by node" shares={byNode} />}
      {stuck && <Ranking ranking={stuck} />}
      <Ranking ranking={first} evicts={preemption.victims.length > 0} />
      <Notes notes={notes.filter((note) => !isProminent(note))} />
    </>
  );
  return (
    <div className={styles.preview}>
      <Notice health={health}>
        {named && `${kind} ${name}: `}
        <strong>{headline}</strong>
      </Notice>
      <Notes notes={notes.filter(isProminent)} />
      {!brief && <Evictions preemption={preemption} />}
      {pending > 0 && <Remedies remedies={(stuck ?? first).remedies} />}
      {brief ? (
        <details className={styles.more}>
          <summary>Where and why{named && `: ${name}`}</summary>
          <div className={styles.preview}>{reasons}</div>
        </details>
      ) : (
        reasons
      )}
    </div>
  );
}

export function PendingPod({ kind, status, reference }: ObjectContext) {
  const waits = kind.info.id === "Pod" && (status === "Pending" || status === "SchedulingGated");
  const { value, failure } = useLive(commands.watchPlacement, waits ? [{ type: "pod", reference }] : null);
  const preview = value?.workloads[0];
  if (!waits || (!preview && !failure)) return null;
  const edit = (
    <Button small icon={Pencil} onClick={() => attempt(() => openEditor({ type: "workload", reference }))}>
      Change what it asks for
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
              {preview.headline}.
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
