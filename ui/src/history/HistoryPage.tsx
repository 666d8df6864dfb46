import { Activity, ChevronDown, ChevronRight, History, Timer } from "lucide-react";
import { useState } from "react";
import { type ChangeState, type ChangeSummary, type ConnectionView, commands, type Health } from "../bindings";
import { KeychainNotice } from "../change";
import { ChangeButtons } from "../change/ChangeButtons";
import { ChangeSteps } from "../change/ChangeSteps";
import { ConnectionName } from "../change/ConnectionName";
import { openProgress } from "../change/flow";
import {
  Age,
  Button,
  Chip,
  EmptyState,
  FailedState,
  IconButton,
  Loading,
  moment,
  Page,
  type PageProps,
  Segmented,
  Stack,
  Status,
  useLive,
  useQuery,
} from "../shared";
import styles from "./history.module.css";

import { keptFor, RetentionDialog } from "./RetentionDialog";

const PAGE = 50;

const SCOPES = [
  { value: "this", label: "This connection" },
  { value: "all", label: "All connections" },
] as const;

const STATES: Record<ChangeState, [Health, string]> = {
  running: ["working", "Applying"],
  applied: ["healthy", "Applied"],
  accepted: ["healthy", "Accepted"],
  partial: ["warning", "Partly applied"],
  unknown: ["warning", "Unknown"],
  failed: ["failing", "Failed"],
  cancelled: ["neutral", "Cancelled"],
};

export function HistoryPage({ connection }: PageProps) {
  const [scope, setScope] = useState<"this" | "all">("this");
  const [limit, setLimit] = useState(PAGE);
  const { value: changes, failure } = useLive(commands.watchHistory, [scope === "this" ? connection.id : null, limit]);
  return (
    <Page
      title="History"
      note="Every change made from Quarterdeck and qdeck"
      actions={
        <>
          <RetentionButton />
          <Segmented label="Changes of" options={SCOPES} value={scope} onChange={setScope} />
        </>
      }
    >
      {failure && <FailedState failure={failure} />}
      {!changes && !failure && <Loading />}
      {changes?.length === 0 && (
        <EmptyState icon={History} title="No changes yet">
          Whatever you apply is listed here with its before and after, and can be undone.
        </EmptyState>
      )}
      {!!changes?.length && (
        <ul className={styles.changes} aria-label="Changes">
          {changes.map((change) => (
            <ChangeRow key={change.id} change={change} named={scope === "all" || change.connections.length > 1} />
          ))}
        </ul>
      )}
      {changes?.length === limit && (
        <div>
          <Button onClick={() => setLimit(limit + PAGE)}>Show older changes</Button>
        </div>
      )}
      <KeychainNotice />
    </Page>
  );
}

const readRetention = (_afterEditing: boolean) => commands.historyRetention();

function RetentionButton() {
  const [editing, setEditing] = useState(false);
  const { value: retention } = useQuery(readRetention, [!editing]);
  return (
    retention && (
      <>
        <Button icon={Timer} onClick={() => setEditing(true)}>
          Kept {keptFor(retention)}
        </Button>
        {editing && <RetentionDialog current={retention} onClose={() => setEditing(false)} />}
      </>
    )
  );
}

function ChangeRow({ change, named }: { change: ChangeSummary; named: boolean }) {
  const [open, setOpen] = useState(false);
  const superseded = (change.undone && "Undone") || (change.continued && "Continued");
  const [health, word] = superseded ? (["neutral", superseded] as const) : STATES[change.state];
  return (
    <li aria-label={change.title}>
      <div className={styles.row}>
        <button type="button" className={styles.title} aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? <ChevronDown /> : <ChevronRight />}
          <strong className="truncate">{change.title}</strong>
        </button>
        {named && change.connections.map((connection) => <ConnectionName key={connection.id} {...connection} />)}
        {change.onOtherCluster && <Chip health="warning">On another cluster</Chip>}
        <span className={styles.state}>
          <Status health={health}>{word}</Status>
        </span>
        <span className={styles.age}>
          <Age time={change.time} /> ago
        </span>
        <span className={styles.buttons}>
          <ChangeButtons small change={change} />
          <IconButton small icon={Activity} label="Show progress" onClick={() => openProgress(change.id)} />
        </span>
      </div>
      {open && (
        <Stack gap={2} className={styles.steps}>
          <span className="muted">{moment(change.time)}</span>
          <ChangeSteps change={change} />
        </Stack>
      )}
    </li>
  );
}

export function RunningChanges({ connection }: { connection: ConnectionView }) {
  const { value } = useLive(commands.watchHistory, [connection.id, PAGE]);
  const running = value?.filter(({ state }) => state === "running").length;
  return !!running && <Chip health="working">{running} running</Chip>;
}
