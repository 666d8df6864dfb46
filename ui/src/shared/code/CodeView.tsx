import { searchKeymap } from "@codemirror/search";
import { EditorState, type Extension } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useRef, useState } from "react";
import { codeTheme } from "./theme";

interface Props {
  label: string;
  text: string;
  language?: Extension;
}

/** Read-only text that keeps its scroll position as it changes. */
export default function CodeView({ label, text, language }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  useEffect(() => {
    const reading = [
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }),
    ];
    const extensions = [reading, lineNumbers(), language ?? [], keymap.of(searchKeymap), codeTheme];
    const created = new EditorView({ parent: host.current ?? undefined, extensions });
    setView(created);
    return () => created.destroy();
  }, [label, language]);
  useEffect(() => {
    if (!view) return;
    const { scrollTop } = view.scrollDOM;
    view.dispatch({ changes: { from: 0, to: view.state.doc.length, insert: text } });
    view.scrollDOM.scrollTop = scrollTop;
  }, [view, text]);
  return <div ref={host} style={{ height: "100%" }} />;
}
