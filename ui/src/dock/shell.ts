import { Channel } from "@tauri-apps/api/core";
import type { Terminal } from "@xterm/xterm";
import { commands, type Reference, type TerminalEvent, type TerminalInput } from "../bindings";
import { asFailure } from "../shared";

/** Joins a screen to a new shell, reports its events, and returns the function that ends it. */
export function attachShell(
  screen: Terminal,
  reference: Reference,
  container: string | null,
  report: (event: TerminalEvent) => void,
) {
  let attached = true;
  const receive = (event: TerminalEvent) => {
    if (!attached) return;
    if (event.type === "output") screen.write(Uint8Array.from(event.bytes), () => opened.then(commands.terminalShown));
    report(event);
  };
  const opened = commands.openTerminal(reference, container, new Channel(receive));
  opened.catch((thrown) => receive({ type: "ended", message: asFailure(thrown).message, failed: true }));

  // Commands may overtake each other, and keys must not. Why one fails arrives as an event.
  let sending: Promise<unknown> = Promise.resolve();
  const send = (input: TerminalInput) => {
    sending = sending.then(async () => commands.sendToTerminal(await opened, input)).catch(() => {});
  };
  const sendSize = () => send({ type: "resize", columns: screen.cols, rows: screen.rows });
  sendSize();
  const listeners = [screen.onResize(sendSize), screen.onData((text) => send({ type: "keys", text }))];

  return () => {
    attached = false;
    for (const listener of listeners) listener.dispose();
    opened.then(commands.closeView, () => {});
  };
}
