import type { Terminal as Screen } from "@xterm/xterm";
import { RotateCw } from "lucide-react";
import { use, useEffect, useRef, useState } from "react";
import type { TerminalEvent } from "../bindings";
import {
  Button,
  ConnectionBadge,
  type NamedObject,
  Notice,
  Select,
  Status,
  shortcutLabel,
  useConnection,
} from "../shared";
import styles from "./dock.module.css";
import { createScreen, fontLoaded } from "./screen";
import { attachShell } from "./shell";

type Of<T> = Extract<TerminalEvent, { type: T }>;

export default function Terminal({ object, container }: { object: NamedObject; container?: string }) {
  use(fontLoaded);
  const connection = useConnection(object.reference.connection);
  const host = useRef<HTMLDivElement>(null);
  const restart = useRef<HTMLButtonElement>(null);
  const [screen, setScreen] = useState<Screen>();
  // A new object for each attempt, so that asking for the same container again reconnects.
  const [wanted, setWanted] = useState<{ container: string | null }>({ container: container ?? null });
  const [target, setTarget] = useState<Of<"connecting">>();
  const [state, setState] = useState<"connecting" | "connected" | Of<"ended">>("connecting");

  useEffect(() => {
    if (!host.current) return;
    const { screen, dispose } = createScreen(host.current, () => restart.current?.focus());
    setScreen(screen);
    return dispose;
  }, []);

  useEffect(() => {
    if (!screen) return;
    setState("connecting");
    if (screen.buffer.active.cursorX > 0) screen.writeln("");
    screen.focus();
    return attachShell(screen, object.reference, wanted.container, (event) => {
      if (event.type === "connecting") setTarget(event);
      else setState(event.type === "output" ? "connected" : event);
    });
  }, [screen, object.reference, wanted]);

  const ended = typeof state === "object" && state;
  return (
    <>
      <div className={styles.toolbar}>
        {connection && <ConnectionBadge connection={connection} />}
        <span className="truncate">
          {object.namespace}/{target?.pod ?? object.name}
        </span>
        {target && target.containers.length > 1 && (
          <Select
            aria-label="Container"
            value={target.container}
            onChange={(event) => setWanted({ container: event.target.value })}
          >
            {target.containers.map((name) => (
              <option key={name}>{name}</option>
            ))}
          </Select>
        )}
        <Status health={ended ? "neutral" : state === "connected" ? "healthy" : "working"}>
          {ended ? "Disconnected" : state === "connected" ? "Connected" : "Connecting"}
        </Status>
        <span className={`${styles.summary} muted truncate`}>
          {shortcutLabel("M", { shift: true })} moves the focus out
        </span>
        <Button
          ref={restart}
          small
          variant={ended ? "primary" : undefined}
          icon={RotateCw}
          onClick={() => setWanted({ ...wanted })}
        >
          Reconnect
        </Button>
      </div>
      {ended && (
        <div className={styles.notes}>
          <Notice health={ended.failed ? "failing" : "neutral"}>{ended.message}</Notice>
        </div>
      )}
      <div ref={host} className={styles.screen} />
    </>
  );
}
