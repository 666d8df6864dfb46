import { Copy, RefreshCw } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { commands } from "../bindings";
import { Button, copyText, Dialog, FailureNotice, Loading, type ObjectContext, Select, useQuery } from "../shared";
import styles from "./fate.module.css";

const useShown = create<{ party?: ObjectContext }>(() => ({}));

export const openLog = (party: ObjectContext) => useShown.setState({ party });

export function PartyLog() {
  const { party } = useShown();
  return party && <LogDialog party={party} />;
}

const scrollToEnd = (element: HTMLElement | null) => element?.scrollTo(0, element.scrollHeight);

function LogDialog({ party: { reference, name, connection } }: { party: ObjectContext }) {
  const [container, setContainer] = useState("");
  const [round, setRound] = useState(0);
  const containers = useQuery(commands.partyContainers, [reference]).value ?? [];
  const read = (container: string, _round: number) => commands.partyLog(reference, container);
  const { value: log, failure, pending } = useQuery(read, [container, round]);
  const footer = (
    <>
      <Select aria-label="Container" value={container} onChange={({ target }) => setContainer(target.value)}>
        <option value="">All containers</option>
        {containers.map((it) => (
          <option key={it}>{it}</option>
        ))}
      </Select>
      <Button icon={Copy} onClick={() => copyText(log ?? "")}>
        Copy
      </Button>
      <Button icon={RefreshCw} busy={pending} onClick={() => setRound(round + 1)}>
        Refresh
      </Button>
    </>
  );
  return (
    <Dialog
      size="large"
      title={`Logs of ${name}`}
      {...{ connection, footer }}
      onClose={() => useShown.setState({}, true)}
    >
      <FailureNotice failure={failure} />
      {log === undefined && !failure && <Loading />}
      {log === "" && <p className="muted">Nothing has been logged yet.</p>}
      {log && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        <pre key={log} ref={scrollToEnd} className={styles.text} role="log" aria-label="Latest lines" tabIndex={0}>
          {log}
        </pre>
      )}
    </Dialog>
  );
}
