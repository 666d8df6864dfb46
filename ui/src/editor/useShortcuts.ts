import { useEffect, useEffectEvent } from "react";
import { hasShortcutKey } from "../shared";

/** Undo and redo go to the draft from wherever the keyboard is, so that the form and the YAML share one history. */
export function useShortcuts(step: (type: "undo" | "redo") => void, review: () => void) {
  const take = (event: Event, run: () => void) => {
    if (event.target instanceof Element && event.target.closest("[role=dialog], [data-own-undo], .cm-panel, .xterm"))
      return;
    event.preventDefault();
    event.stopPropagation();
    run();
  };
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    if (!hasShortcutKey(event) || event.altKey) return;
    const key = event.key.toLowerCase();
    if (key === "z") take(event, () => step(event.shiftKey ? "redo" : "undo"));
    if (key === "y") take(event, () => step("redo"));
    if (key === "enter") take(event, review);
  });
  // The native Edit menu arrives as these.
  const onInput = useEffectEvent((event: InputEvent) => {
    if (event.inputType === "historyUndo") take(event, () => step("undo"));
    if (event.inputType === "historyRedo") take(event, () => step("redo"));
  });
  useEffect(() => {
    const stop = new AbortController();
    window.addEventListener("keydown", (event) => onKey(event), { capture: true, signal: stop.signal });
    window.addEventListener("beforeinput", (event) => onInput(event), { capture: true, signal: stop.signal });
    return () => stop.abort();
  }, []);
}
