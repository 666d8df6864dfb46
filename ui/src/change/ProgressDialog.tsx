import { type ChangeId, commands } from "../bindings";
import { Bar, Button, Dialog, FailureNotice, Loading, Notice, useConnection, useLive } from "../shared";
import { ChangeButtons } from "./ChangeButtons";
import { ChangeSteps } from "./ChangeSteps";
import styles from "./change.module.css";
import { closeFlow, closeOnLink, type ReviewHandlers } from "./flow";

export function ProgressDialog({ change: id, handlers }: { change: ChangeId; handlers: ReviewHandlers }) {
  const { value: progress, failure } = useLive(commands.watchChange, [id]);
  const change = progress?.change;
  const connection = useConnection(change?.connections.length === 1 ? change.connections[0]?.id : "");
  const done = change?.steps.filter(({ state }) => state === "applied" || state === "accepted").length ?? 0;
  const footer = (
    <>
      {change && <ChangeButtons change={change} handlers={handlers} />}
      <Button variant={change?.canContinue ? undefined : "primary"} onClick={closeFlow}>
        {change?.state === "running" ? "Run in the background" : "Close"}
      </Button>
    </>
  );
  return (
    <Dialog
      title={change?.title ?? "Applying"}
      size="medium"
      connection={connection}
      onClose={closeFlow}
      footer={footer}
    >
      <FailureNotice failure={failure} />
      {progress && change ? (
        <div className={styles.stack} onClickCapture={closeOnLink}>
          <Notice health={progress.health}>
            <strong>{progress.headline}</strong>
          </Notice>
          {change.state === "running" && <Bar health="working" percent={(100 * done) / change.steps.length} />}
          <ChangeSteps change={change} objects={progress.objects} />
        </div>
      ) : (
        !failure && <Loading />
      )}
    </Dialog>
  );
}
