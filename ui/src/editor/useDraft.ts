import { useEffect, useRef } from "react";
import { commands, type DraftChange } from "../bindings";
import { useLive } from "../shared";

export interface DraftHandle {
  /**
   * Sends changes one at a time and in order. `make` is called at the change's turn, and may name the revision that
   * it is based on; otherwise that is the one on screen now. Resolves to the new revision once that is on screen.
   */
  send: (make: () => DraftChange, basedOn?: () => number) => Promise<number>;
  /** Resolves to the revision once everything that was sent is on screen. */
  settled: () => Promise<number>;
}

export function useDraft(id: string) {
  const { value: view, failure } = useLive(commands.watchDraft, [id]);
  const state = useRef({
    queue: Promise.resolve() as Promise<unknown>,
    last: Promise.resolve() as Promise<unknown>,
    drawn: -1,
  });
  const waiting = useRef<{ revision: number; wake: () => void }[]>([]);

  const reach = (drawn: number) => {
    state.current.drawn = drawn;
    for (const { revision, wake } of waiting.current) if (revision <= drawn) wake();
    waiting.current = waiting.current.filter(({ revision }) => revision > drawn);
  };
  useEffect(() => {
    reach(view?.revision ?? -1);
    // What is still queued when the editor closes must reach the draft all the same.
    return () => {
      state.current.drawn = Number.POSITIVE_INFINITY;
      queueMicrotask(() => reach(state.current.drawn));
    };
  });
  const drawn = (revision: number) =>
    new Promise<void>((wake) => (revision <= state.current.drawn ? wake() : waiting.current.push({ revision, wake })));

  const send: DraftHandle["send"] = (make, basedOn) => {
    const seen = view?.revision ?? 0;
    const answered = state.current.queue.then(async () => {
      const change = make();
      const { revision } = await commands.changeDraft(id, basedOn?.() ?? seen, change);
      // Typing never waits for the form. Anything else may give fields new ids, which what follows must use.
      if (!isTyping(change)) await drawn(revision);
      return revision;
    });
    const shown = answered.then(async (revision) => {
      await drawn(revision);
      return revision;
    });
    state.current.queue = answered.catch(() => {});
    state.current.last = shown.catch(() => {});
    return shown;
  };
  const handle: DraftHandle = { send, settled: () => state.current.last.then(() => state.current.drawn) };
  return { view, failure, handle };
}

const isTyping = (change: DraftChange) => "action" in change && change.action.type === "input";
