import { ClipboardPaste, FilePen, FileUp, Trash2 } from "lucide-react";
import { useState } from "react";
import { type ConnectionView, commands, type DraftSummary } from "../bindings";
import {
  Age,
  attempt,
  Button,
  Chip,
  EmptyState,
  FailedState,
  href,
  IconButton,
  Loading,
  Page,
  type PageProps,
  Panel,
  useLive,
} from "../shared";
import { DiscardDialog } from "./DiscardDialog";
import styles from "./editor.module.css";
import { draftPlace, openEmpty, openFile } from "./open";

const useDrafts = (connection: ConnectionView) => useLive(commands.watchDrafts, [connection.id]);

export function DraftCount({ connection }: { connection: ConnectionView }) {
  const count = useDrafts(connection).value?.length ?? 0;
  return count > 0 && <Chip health="working">{count}</Chip>;
}

export function DraftsPage({ connection }: PageProps) {
  const { value: drafts, failure } = useDrafts(connection);
  const [discarding, setDiscarding] = useState<DraftSummary>();
  const close = () => setDiscarding(undefined);
  const actions = (
    <>
      <Button icon={FileUp} onClick={() => attempt(() => openFile(connection.id))}>
        From a file…
      </Button>
      <Button icon={ClipboardPaste} onClick={() => attempt(() => openEmpty(connection.id))}>
        From pasted text
      </Button>
    </>
  );
  return (
    <Page title="Drafts" actions={actions} bare={!drafts?.length}>
      {failure && <FailedState failure={failure} />}
      {!failure && !drafts && <Loading />}
      {drafts?.length === 0 && (
        <EmptyState icon={FilePen} title="No drafts">
          What you write waits here until you apply or discard it, even after Quarterdeck closes.
        </EmptyState>
      )}
      {!!drafts?.length && (
        <Panel>
          <ul className={styles.drafts}>
            {drafts.map((draft) => (
              <li key={draft.id}>
                <FilePen />
                <div>
                  <a href={href(draftPlace(connection.id, draft.id))}>{draft.title}</a>
                  {draft.problem && <p className="muted">{draft.problem}</p>}
                </div>
                {draft.keeping.type === "thisRunOnly" && <Chip health="warning">Until Quarterdeck closes</Chip>}
                {draft.keeping.type === "failed" && <Chip health="failing">Not saved</Chip>}
                <span className="muted">
                  Edited <Age time={draft.updated} /> ago
                </span>
                <IconButton icon={Trash2} label={`Discard ${draft.title}`} onClick={() => setDiscarding(draft)} />
              </li>
            ))}
          </ul>
        </Panel>
      )}
      {discarding && (
        <DiscardDialog draft={discarding.id} title={discarding.title} onClose={close} onDiscarded={close} />
      )}
    </Page>
  );
}
