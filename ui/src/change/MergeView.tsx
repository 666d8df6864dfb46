import { yaml } from "@codemirror/lang-yaml";
import { unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { useEffect, useRef } from "react";
import type { StepDiff } from "../bindings";
import { marked } from "../shared";
import { codeTheme } from "../shared/code/theme";

const mark = (sign: string, colour: string) => ({
  content: `"${sign}"`,
  position: "absolute",
  left: "var(--space-1)",
  color: colour,
});

const colours = EditorView.theme({
  "&": { height: "auto" },
  ".cm-line, .cm-deletedChunk": { position: "relative", paddingLeft: "var(--space-4)" },
  "&.cm-merge-b .cm-changedLine": { background: "var(--healthy-soft)" },
  "&.cm-merge-b .cm-changedLine::before": mark("+", "var(--healthy)"),
  "&.cm-merge-b .cm-changedText": { background: "var(--healthy-soft)", fontWeight: "600" },
  ".cm-deletedChunk": { background: "var(--failing-soft)" },
  ".cm-deletedLine::before": mark("−", "var(--failing)"),
  "&.cm-merge-b .cm-deletedChunk .cm-deletedText": { background: "var(--failing-soft)", fontWeight: "600" },
  "&.cm-editor .cm-collapsedLines::before, &.cm-editor .cm-collapsedLines::after": { content: "none" },
  "&.cm-editor .cm-collapsedLines": {
    paddingLeft: "var(--space-4)",
    background: "var(--surface-sunken)",
    color: "var(--text-muted)",
    fontFamily: "var(--font)",
  },
});

/** An object that comes or goes is shown whole, and one that changes by its changed lines. */
export default function MergeView({ label, before, after }: StepDiff & { label: string }) {
  const host = useRef<HTMLDivElement>(null);
  useEffect(() => {
    // Without a line break after it, the last line would count as changed whenever lines are added below it.
    const end = before && after ? "\n" : "";
    // The editor's own marks do not reach the removed lines.
    const [original, changed] = [marked(before).trimEnd() + end, marked(after).trimEnd() + end];
    const comparison = { original, mergeControls: false, gutter: false, collapseUnchanged: { margin: 3, minSize: 4 } };
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: changed || original,
      extensions: [
        EditorState.readOnly.of(true),
        EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
        EditorView.lineWrapping,
        lineNumbers(),
        yaml(),
        colours,
        codeTheme,
        original && changed ? unifiedMergeView(comparison) : [],
      ],
    });
    return () => view.destroy();
  }, [label, before, after]);
  return <div ref={host} />;
}
