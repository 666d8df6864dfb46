import type { Channel } from "@tauri-apps/api/core";
import { commands, type PodlingPreview } from "../bindings";
import type { ReviewPanelProps } from "../change";
import type { EditorPanelProps } from "../editor";
import { type Answer, CellValue, FailureNotice, Notice, numbered, Section, Status, useLive } from "../shared";
import { isWork } from "./kinds";
import styles from "./podling.module.css";

const watchDraft = (draft: string, _revision: number, channel: Channel<PodlingPreview[]>) =>
  commands.watchPodlingDraft(draft, channel);

export function DraftPlacement({ draft, revision, kind }: EditorPanelProps) {
  return <Previews {...useLive(watchDraft, isWork(kind) ? [draft, revision] : null)} />;
}

export function ReviewPlacement({ previews }: ReviewPanelProps) {
  return <Previews value={previews.podling} failure={undefined} />;
}

function Previews({ value, failure }: Omit<Answer<PodlingPreview[]>, "pending">) {
  if (!value) return <FailureNotice failure={failure} />;
  return numbered(value).map(([key, { name, headline, health, nodes, notes }]) => (
    <Section key={key} title={value.length > 1 ? `Placement of ${name}` : "Placement"}>
      <Notice health={health}>{headline}</Notice>
      <ul className={styles.nodes}>
        {numbered(nodes).map(([key, { node, health, verdict, reason, bars }]) => (
          <li key={key}>
            <span className="truncate">
              <CellValue cell={node} />
            </span>
            <Status health={health}>{verdict}</Status>
            {numbered(bars).map(([key, bar]) => (
              <CellValue key={key} cell={bar} />
            ))}
            {reason && <small className="muted">{reason}</small>}
          </li>
        ))}
      </ul>
      {notes.map((note) => (
        <small key={note} className="muted">
          {note}
        </small>
      ))}
    </Section>
  ));
}
