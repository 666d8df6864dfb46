import { commands, type DraftChange, type DraftView } from "../bindings";
import { LARGE_DRAFT, typingPause } from "./typingPause";

interface SendOptions {
  /** The revision that the change is based on; otherwise that is the one on screen now. */
  basedOn?: () => number;
  /**
   * The input whose whole text this is. If it is followed by that input's next before its turn, it is not sent. In a
   * large draft its turn waits for a pause in the typing.
   */
  input?: object | undefined;
}

export interface DraftHandle {
  /**
   * Sends changes one at a time and in order. `make` is called at the change's turn. Resolves to the new revision once
   * that is on screen. A refusal waits until the changes before it are.
   */
  send: (make: () => DraftChange, options?: SendOptions) => Promise<number>;
  /** Resolves to the revision once everything that was sent is on screen. */
  settled: () => Promise<number>;
}

/** Takes one draft's changes to Rust. `show` tells it which revision is on screen. */
export function sender(id: string) {
  let [queue, last]: [Promise<unknown>, Promise<unknown>] = [Promise.resolve(), Promise.resolve()];
  let [onScreen, lastAnswer, isClosed, isLarge] = [-1, -1, false, false];
  let waiting: { revision: number; wake: () => void }[] = [];
  let newest: { input: object | undefined; isOvertaken: boolean } | undefined;

  const isDrawn = (revision: number) => isClosed || revision <= onScreen;
  const wakeDrawn = () => {
    for (const { revision, wake } of waiting) if (isDrawn(revision)) wake();
    waiting = waiting.filter(({ revision }) => !isDrawn(revision));
  };
  const drawn = (revision: number) =>
    new Promise<void>((wake) => (isDrawn(revision) ? wake() : waiting.push({ revision, wake })));

  const send: DraftHandle["send"] = (make, { basedOn, input } = {}) => {
    const [seen, turn] = [Math.max(0, onScreen), { input, isOvertaken: false }];
    if (input && newest?.input === input) newest.isOvertaken = true;
    newest = turn;
    const answered = queue.then(async () => {
      if (input && isLarge) await typingPause();
      if (turn.isOvertaken) return seen;
      const change = make();
      const { revision } = await commands.changeDraft(id, basedOn?.() ?? seen, change);
      lastAnswer = revision;
      // Typing never waits for the form. Anything else may give fields new ids, which what follows must use.
      if (!isTyping(change)) await drawn(revision);
      return revision;
    });
    const shown = answered.then(
      async (revision) => {
        await drawn(revision);
        return revision;
      },
      // Drawn after the refusal, an earlier key's value would replace the refused text, as an undo does.
      async (refusal) => {
        await drawn(lastAnswer);
        throw refusal;
      },
    );
    queue = answered.catch(() => {});
    last = shown.catch(() => {});
    return shown;
  };
  // The YAML view sends what was typed meanwhile only once its last text is answered.
  const settled = async (): Promise<number> => {
    const awaited = last;
    await awaited;
    return awaited === last ? onScreen : settled();
  };
  return {
    handle: { send, settled },
    show(view: DraftView | undefined) {
      [onScreen, isClosed, isLarge] = [view?.revision ?? -1, false, (view?.text.length ?? 0) > LARGE_DRAFT];
      wakeDrawn();
    },
    /** What is still queued when the editor closes must reach the draft all the same. */
    hide() {
      isClosed = true;
      queueMicrotask(wakeDrawn);
    },
  };
}

const isTyping = (change: DraftChange) => "action" in change && change.action.type === "input";
