import { yaml } from "@codemirror/lang-yaml";
import { foldGutter } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useRef, useState } from "react";
import { codeTheme } from "./theme";

/** Read-only YAML that keeps its scroll position as the text changes. */
export default function YamlView({ label, text }: { label: string; text: string }) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  useEffect(() => {
    const reading = [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    ];
    const extensions = [reading, lineNumbers(), foldGutter(), keymap.of(searchKeymap), yaml(), codeTheme];
    const created = new EditorView({ parent: host.current ?? undefined, extensions });
    setView(created);
    return () => created.destroy();
  }, [label]);
  useEffect(() => {
    if (!view) return;
    const { scrollTop } = view.scrollDOM;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    view.scrollDOM.scrollTop = scrollTop;
  }, [view, text]);
  return <div ref={host} style={{ height: "100%" }} />;
}
