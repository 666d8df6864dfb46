import { useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { FieldView, FormAction } from "../bindings";
import { asFailure, attempt } from "../shared";
import { afterClick } from "./afterClick";
import { useHost } from "./host";
import { withBreaksOf, withPlainBreaks } from "./lineBreaks";

/** Acts on a field, whatever its id is by then. */
export function useAct(field: FieldView) {
  const host = useHost();
  const latest = useRef(field);
  latest.current = field;
  const act = (action: FormAction, input?: object) => host.act(() => latest.current.id, action, input);
  return { act, latest, press: (action: FormAction) => attempt(() => act(action)) };
}

const CHOSEN = ["choice", "oneOf", "toggle"];

interface Typed {
  text: string;
  /** The field's value once the text was answered. When the value moves on, as by an undo, it wins. */
  settledOn?: string;
  problem?: string;
}

/** Shows what is typed at once, and until the document has caught up. Only the last answer counts. */
export function useEcho(field: FieldView) {
  const { act, latest } = useAct(field);
  const [typed, setTyped] = useState<Typed>();
  const [visited, setVisited] = useState(false);
  if (typed?.settledOn !== undefined && typed.settledOn !== field.value) setTyped(undefined);

  const current = typed?.text ?? field.value;

  const send = (edited: string) => {
    const text = withBreaksOf(current, edited);
    const sent = { text };
    const settle = (problem?: string) =>
      setTyped((now) => (now === sent ? { text, settledOn: latest.current.value, problem } : now));
    setTyped(sent);
    // A choice may rewrite other fields, so each one counts. Of typed texts only the last does.
    act({ type: "input", text }, CHOSEN.includes(field.widget) ? undefined : latest).then(
      () => settle(),
      // Drawn at once, since Review may be about to look for it.
      (thrown) => flushSync(() => settle(asFailure(thrown).message)),
    );
  };
  const leave = () => {
    afterClick(() => setVisited(true));
    setTyped((now) => (now?.settledOn === undefined || now.problem ? now : undefined));
  };
  return { text: withPlainBreaks(current), problem: typed?.problem, visited, send, leave };
}

export type Echo = ReturnType<typeof useEcho>;
