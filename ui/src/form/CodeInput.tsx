import { closeBrackets } from "@codemirror/autocomplete";
import { defaultKeymap } from "@codemirror/commands";
import { json } from "@codemirror/lang-json";
import { bracketMatching, indentOnInput } from "@codemirror/language";
import { searchKeymap } from "@codemirror/search";
import { Compartment, EditorState, Transaction } from "@codemirror/state";
import { EditorView, keymap, lineNumbers } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef, useState } from "react";
import { useUnchanged } from "../shared";
import { difference } from "../shared/code/difference";
import { codeTheme } from "../shared/code/theme";
import styles from "./controls.module.css";

interface Props {
  text: string;
  isJson: boolean;
  /** For the editable element: its id, name and state. */
  attributes: Record<string, string>;
  readOnly: boolean;
  hidden?: boolean | undefined;
  /** Where to put the cursor at first, taking the focus. */
  cursor?: number | undefined;
  onChange: (text: string) => void;
  onBlur: () => void;
}

const described = new Compartment();

/** A field that holds JSON or a long text. Undo is the draft's, and findings come from its rules. */
export default function CodeInput({ text, isJson, readOnly, hidden, cursor, onChange, onBlur, ...props }: Props) {
  const host = useRef<HTMLDivElement>(null);
  const [view, setView] = useState<EditorView>();
  const attributes = useUnchanged(props.attributes);
  /** The editor's text, which is costly to put together from its lines. */
  const held = useRef(text);
  const typed = useEffectEvent(onChange);
  const left = useEffectEvent(onBlur);
  const firstCursor = useEffectEvent(() => cursor);
  useEffect(() => {
    const listener = EditorView.updateListener.of(({ docChanged, transactions, state }) => {
      if (!docChanged || transactions.some((it) => it.annotation(Transaction.remote))) return;
      held.current = state.doc.toString();
      typed(held.current);
    });
    const created = new EditorView({
      parent: host.current ?? undefined,
      doc: held.current,
      extensions: [
        listener,
        EditorView.domEventObservers({ blur: () => left() }),
        lineNumbers(),
        isJson ? [json(), bracketMatching(), closeBrackets(), indentOnInput()] : [],
        keymap.of([...defaultKeymap, ...searchKeymap]),
        codeTheme,
        described.of([]),
      ],
    });
    const anchor = firstCursor();
    if (anchor !== undefined) {
      created.dispatch({ selection: { anchor: Math.min(anchor, held.current.length) }, scrollIntoView: true });
      created.focus();
    }
    setView(created);
    return () => created.destroy();
  }, [isJson]);
  useEffect(() => {
    const state = [EditorView.contentAttributes.of(attributes), EditorState.readOnly.of(readOnly)];
    view?.dispatch({ effects: described.reconfigure(state) });
  }, [view, attributes, readOnly]);
  useLayoutEffect(() => {
    const changes = view && difference(held.current, text);
    if (!changes) return;
    held.current = text;
    view.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }, [view, text]);
  return <div ref={host} className={styles.code} data-hidden={hidden || undefined} />;
}
