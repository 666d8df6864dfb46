import { HighlightStyle, syntaxHighlighting } from "@codemirror/language";
import { EditorView, highlightSpecialChars } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { INVISIBLE } from "../../bindings";
import { markOf } from "../invisible";

const invisibleMarks = highlightSpecialChars({
  specialChars: new RegExp(`(?!\\t)${INVISIBLE}`, "gu"),
  render: (code) =>
    Object.assign(document.createElement("span"), { className: "cm-specialChar", textContent: markOf(code) }),
});

/** CodeMirror in the app's tokens. Import it only from lazily loaded modules. */
export const codeTheme = [
  invisibleMarks,
  EditorView.theme({
    "&": { height: "100%", color: "var(--text)", background: "var(--surface)", fontSize: "var(--text-sm)" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "var(--font-mono)", fontVariantLigatures: "none", lineHeight: "1.6" },
    ".cm-content": { caretColor: "var(--text)", padding: "var(--space-2) 0" },
    ".cm-specialChar": { color: "var(--failing)" },
    ".cm-cursor": { borderLeftColor: "var(--text)" },
    ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--text-muted)" },
    ".cm-lineNumbers .cm-gutterElement": { padding: "0 var(--space-2) 0 var(--space-3)" },
    ".cm-activeLine, .cm-activeLineGutter": { background: "var(--surface-hover)" },
    ".cm-panels": { background: "var(--surface-sunken)", color: "var(--text)" },
    ".cm-textfield, .cm-button": {
      background: "var(--surface)",
      border: "1px solid var(--border-strong)",
      borderRadius: "var(--radius-sm)",
    },
    ".cm-tooltip": {
      border: "1px solid var(--border)",
      borderRadius: "var(--radius)",
      background: "var(--surface-raised)",
      boxShadow: "var(--shadow-raised)",
    },
  }),
  syntaxHighlighting(
    HighlightStyle.define([
      { tag: tags.propertyName, color: "var(--accent)" },
      { tag: tags.string, color: "var(--healthy)" },
      { tag: [tags.number, tags.bool, tags.null, tags.labelName, tags.typeName], color: "var(--warning)" },
      { tag: [tags.comment, tags.meta], color: "var(--text-muted)", fontStyle: "italic" },
      { tag: [tags.punctuation, tags.separator], color: "var(--text-muted)" },
    ]),
  ),
];
