import { defaultKeymap, indentWithTab } from "@codemirror/commands";
import { foldGutter } from "@codemirror/language";
import { type Diagnostic, lintKeymap, setDiagnostics } from "@codemirror/lint";
import { searchKeymap } from "@codemirror/search";
import { Annotation, type Text } from "@codemirror/state";
import { EditorView, highlightActiveLineGutter, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { DraftId, DraftView, Finding } from "../bindings";
import { attempt } from "../shared";
import { difference } from "../shared/code/difference";
import { codeTheme } from "../shared/code/theme";
import { schemaCompletion } from "./completion";
import styles from "./editor.module.css";
import { yamlLanguage } from "./language";
import type { DraftHandle } from "./sender";

interface Props {
  draft: DraftId;
  view: DraftView;
  handle: DraftHandle;
  /** The finding to put the cursor on. A new object moves it again. */
  target: { finding: Finding } | undefined;
  onFix: (finding: Finding) => void;
  onTyped: () => void;
}

const fromDraft = Annotation.define<true>();

/** Someone who tabs into the editor can tab on out of it. Once they type or click there, Tab indents. */
const tabPassesThrough = EditorView.domEventObservers({
  focus: (_, view) => view.setTabFocusMode(Number.MAX_SAFE_INTEGER / 2),
  click: (_, view) => view.setTabFocusMode(false),
});

export default function YamlEditor({ draft, view, handle, target, onFix, onTyped }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView>();
  const [sending, setSending] = useState(false);
  const sync = useRef({ base: view.revision, unsent: false, sending: false }).current;

  // Whatever is typed while one text is on its way goes with the next.
  const typed = useEffectEvent(async (editor: EditorView) => {
    onTyped();
    sync.unsent = true;
    if (sync.sending) return;
    sync.sending = true;
    setSending(true);
    const whole = () => {
      sync.unsent = false;
      return { type: "text", text: editor.state.doc.toString() } as const;
    };
    await attempt(async () => {
      while (sync.unsent) sync.base = await handle.send(whole, { basedOn: () => sync.base, input: editor });
    });
    sync.sending = false;
    setSending(false);
  });
  const firstText = useEffectEvent(() => view.text);
  const fix = useEffectEvent(onFix);

  useEffect(() => {
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: firstText(),
      extensions: [
        EditorView.contentAttributes.of({ "aria-label": "YAML", tabindex: "0" }),
        EditorView.updateListener.of((update) => {
          if (update.docChanged && !update.transactions.some((it) => it.annotation(fromDraft))) typed(update.view);
        }),
        [
          lineNumbers(),
          foldGutter(),
          highlightActiveLineGutter(),
          yamlLanguage(firstText().length),
          codeTheme,
          editingTheme,
        ],
        schemaCompletion(draft),
        placeholder("Paste or type manifests here"),
        tabPassesThrough,
        keymap.of([indentWithTab, ...defaultKeymap, ...searchKeymap, ...lintKeymap]),
      ],
    });
    if (created.state.doc.length === 0) created.focus();
    setEditor(created);
    return () => created.destroy();
  }, [draft]);

  useEffect(() => {
    if (!editor || sending || sync.sending) return;
    sync.base = view.revision;
    const changes = difference(editor.state.doc.toString(), view.text);
    if (changes) {
      // The start of the line, or a narrow view would scroll sideways and show nothing else.
      const effects = EditorView.scrollIntoView(editor.state.doc.lineAt(changes.from).from, {
        y: "nearest",
        yMargin: 48,
      });
      const selection = { anchor: changes.from + changes.insert.length };
      editor.dispatch({ changes, selection, effects, annotations: fromDraft.of(true) });
    }
    const marks = view.findings.map((finding) => diagnostic(editor.state.doc, finding, fix));
    editor.dispatch(setDiagnostics(editor.state, marks));
  }, [editor, sending, sync, view.revision, view.text, view.findings]);

  useEffect(() => {
    if (!editor || !target) return;
    const anchor = span(editor.state.doc, target.finding).from;
    editor.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    editor.focus();
  }, [editor, target]);

  return <div ref={host} className={styles.code} />;
}

function span(doc: Text, finding: Finding) {
  const line = doc.line(Math.min(Math.max(finding.line, 1), doc.lines));
  const letters = Math.max(finding.column - 1, 0);
  // A letter takes two units at most, and the line may be very long.
  const before = [...line.text.slice(0, 2 * letters)].slice(0, letters).join("");
  return { from: line.from + before.length, to: line.to };
}

function diagnostic(doc: Text, finding: Finding, fix: (finding: Finding) => void): Diagnostic {
  const actions = finding.fix ? [{ name: finding.fix.label, apply: () => fix(finding) }] : [];
  return { ...span(doc, finding), severity: finding.severity, message: finding.message, actions };
}

const editingTheme = EditorView.theme({
  ".cm-scroller": { contain: "strict" },
  ".cm-placeholder": { color: "var(--text-muted)" },
  ".cm-lintRange": { backgroundImage: "none !important", textUnderlineOffset: "3px", textDecorationSkipInk: "none" },
  ".cm-lintRange-error": { textDecoration: "underline wavy var(--failing-fill)" },
  ".cm-lintRange-warning": { textDecoration: "underline wavy var(--warning-fill)" },
  ".cm-tooltip-lint, .cm-completionInfo": { maxWidth: "360px", fontFamily: "var(--font)" },
  ".cm-diagnosticAction": { background: "var(--accent-fill)", color: "var(--on-fill)" },
});
