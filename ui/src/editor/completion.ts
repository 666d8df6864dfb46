import {
  acceptCompletion,
  autocompletion,
  type CompletionContext,
  type CompletionResult,
} from "@codemirror/autocomplete";
import { type Extension, Prec } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { commands, type DraftId } from "../bindings";
import { LARGE_DRAFT, typingPause } from "./typingPause";

/** Offers the schema's fields and values while a word is typed, and anywhere on Ctrl+Space. */
export function schemaCompletion(draft: DraftId): Extension {
  const source = async (context: CompletionContext): Promise<CompletionResult | null> => {
    const { state, pos, explicit } = context;
    if (!explicit && !context.matchBefore(/(\w|: )$/)) return null;
    if (!explicit && state.doc.length > LARGE_DRAFT) {
      // Without a listener, a later key does not abort this request.
      context.addEventListener("abort", () => {}, { onDocChange: true });
      await typingPause();
      if (context.aborted) return null;
    }
    const { typed, choices } = await commands.completeDraft(draft, state.sliceDoc(0, pos), state.sliceDoc(pos));
    // A value that is typed in full needs no menu, which would take the Enter that follows it.
    if (!explicit && choices.some((choice) => choice.insert === typed)) return null;
    const options = choices.map(({ label, insert, detail, description, required }) => ({
      label,
      detail,
      apply: insert,
      boost: Number(required),
      ...(description ? { info: description } : {}),
    }));
    return { from: pos - typed.length, options };
  };
  return [
    autocompletion({ override: [source], icons: false }),
    Prec.high(keymap.of([{ key: "Tab", run: acceptCompletion }])),
    theme,
  ];
}

const theme = EditorView.theme({
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { padding: "var(--space-1)", fontFamily: "var(--font-mono)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": {
    display: "flex",
    padding: "var(--space-1) var(--space-2)",
    borderRadius: "var(--radius-sm)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": {
    background: "var(--accent-fill)",
    color: "var(--on-fill)",
  },
  ".cm-completionMatchedText": { textDecoration: "none", fontWeight: "bold" },
  ".cm-completionDetail": {
    marginLeft: "auto",
    paddingLeft: "var(--space-4)",
    fontFamily: "var(--font)",
    fontStyle: "normal",
  },
  ".cm-tooltip.cm-completionInfo": { padding: "var(--space-2) var(--space-3)" },
});
