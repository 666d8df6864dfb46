import { RefreshCw, ScrollText } from "lucide-react";
import { useState } from "react";
import { commands, type Reference } from "../bindings";
import { Button, FailureNotice, type ObjectContext, Section, useAction } from "../shared";
import { isWork } from "./kinds";
import styles from "./podling.module.css";

export function WorkerLogs({ reference }: ObjectContext) {
  return isWork(reference.kind) && <Logs key={reference.key} reference={reference} />;
}

/** Read only on request, since that contacts an address which the user did not give. */
function Logs({ reference }: { reference: Reference }) {
  const [log, setLog] = useState<string>();
  const { run, busy, failure } = useAction();
  const load = (
    <Button
      small
      icon={log === undefined ? ScrollText : RefreshCw}
      busy={busy}
      onClick={() => run(async () => setLog(await commands.workerLog(reference)))}
    >
      {log === undefined ? "Read from the worker" : "Refresh"}
    </Button>
  );
  return (
    <Section title="Logs" actions={load}>
      <FailureNotice failure={failure} />
      {log !== undefined && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        <div className={styles.log} role="log" aria-label="Latest lines" tabIndex={0}>
          <pre>{log || "Nothing has been logged yet."}</pre>
        </div>
      )}
    </Section>
  );
}
