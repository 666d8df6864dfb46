import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { codeTheme } from "../shared/code/theme";
import styles from "./controls.module.css";

interface JsonEditorProps {
  text: string;
  /** For the editable element: its id, name and state. */
  attributes: Record<string, string>;
  readOnly: boolean;
  onChange: (text: string) => void;
  onBlur: () => void;
}

const described = new Compartment();

/** A field that holds JSON as text. Undo is the draft's, and findings come from its rules. */
export default function JsonEditor({ text, attributes, readOnly, onChange, onBlur }: JsonEditorProps) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const typed = useEffectEvent(onChange);
  const left = useEffectEvent(onBlur);
  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (docChanged && !transactions.some((it) => it.annotation(Transaction.remote))) typed(state.doc.toString());
    });
    const editing = [
      json(),
      lineNumbers(),
      bracketMatching(),
      closeBrackets(),
      indentOnInput(),
      keymap.of(defaultKeymap),
    ];
    const created = new EditorView({
      parent: host.current ?? undefined,
      extensions: [
        listener,
        EditorView.domEventObservers({ blur: () => left() }),
        editing,
        codeTheme,
        described.of([]),
      ],
    });
    setView(created);
    return () => created.destroy();
  }, []);
  useEffect(() => {
    const state = [EditorView.contentAttributes.of(attributes), EditorState.readOnly.of(readOnly)];
    view?.dispatch({ effects: described.reconfigure(state) });
  }, [view, attributes, readOnly]);
  useLayoutEffect(() => {
    if (!view || view.state.doc.toString() === text) return;
    view.dispatch({
      changes: { from: 0, to: view.state.doc.length, insert: text },
      annotations: Transaction.remote.of(true),
    });
  }, [view, text]);
  return <div ref={host} className={styles.json} />;
}
