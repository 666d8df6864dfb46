import type { Channel } from "@tauri-apps/api/core";
import { commands, type PodlingPreview } from "../bindings";
import { type ReviewPanelProps, useHoldApply } from "../change";
import type { EditorPanelProps } from "../editor";
import {
  type Answer,
  CellValue,
  FailureNotice,
  Notice,
  numbered,
  Section,
  Status,
  useConnection,
  useLive,
  useQuery,
} from "../shared";
import { isPodling, isWork } from "./kinds";
import styles from "./podling.module.css";

const watchDraft = (draft: string, _revision: number, channel: Channel<PodlingPreview[]>) =>
  commands.watchPodlingDraft(draft, channel);

export function DraftPlacement({ draft, revision, kind }: EditorPanelProps) {
  return <Previews {...useLive(watchDraft, isWork(kind) ? [draft, revision] : null)} />;
}

export function ReviewPlacement({ review }: ReviewPanelProps) {
  const connection = useConnection(review.connections[0]?.id ?? "");
  const answer = useQuery(
    commands.podlingReview,
    connection && isPodling(connection) ? [review.id, connection.id] : null,
  );
  useHoldApply(answer.pending);
  return <Previews {...answer} />;
}

function Previews({ value, failure }: Answer<PodlingPreview[]>) {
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
