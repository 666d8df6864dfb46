import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { yaml } from "@codemirror/lang-yaml";
import { EditorView, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useRef } from "react";
import { codeTheme } from "../shared/code/theme";

/** The editor holds the text. Values are no draft, so that they are never stored. */
export default function ValuesEditor({ initial, onChange }: { initial: string; onChange: (text: string) => void }) {
  const host = useRef<HTMLDivElement>(null);
  const firstText = useEffectEvent(() => initial);
  const typed = useEffectEvent(onChange);
  useEffect(() => {
    const view = new EditorView({
      parent: host.current ?? undefined,
      doc: firstText(),
      extensions: [
        EditorView.contentAttributes.of({ "aria-label": "Values", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state }) => docChanged && typed(state.doc.toString())),
        [lineNumbers(), history(), yaml(), codeTheme],
        placeholder("Values that differ from the chart's defaults"),
        keymap.of([...defaultKeymap, ...historyKeymap]),
      ],
    });
    view.focus();
    return () => view.destroy();
  }, []);
  return <div ref={host} style={{ height: "100%" }} />;
}
