import { Dices, Eye, EyeOff } from "lucide-react";
import { type ClipboardEvent, lazy, useId, useState } from "react";
import type { FieldView } from "../bindings";
import { Contained, IconButton, LONG_TEXT, Select, Switch, TextArea } from "../shared";
import { Combobox } from "./Combobox";
import controls from "./controls.module.css";
import { FieldNotes } from "./FieldNotes";
import styles from "./form.module.css";
import { healthOf, useHost } from "./host";
import { withPlainBreaks } from "./lineBreaks";
import { type Echo, useEcho } from "./useField";

const CodeInput = lazy(() => import("./CodeInput"));

export interface FieldProps {
  field: FieldView;
  /** Names a field that shows no label of its own, such as an item of a list. */
  name?: string;
}

/** One control with its label and notes. */
export function InputField({ field, name }: FieldProps) {
  const id = useId();
  const echo = useEcho(field);
  const unreached = !useHost().insistent && !echo.visited && field.required && echo.text === "";
  const findings = unreached ? [] : field.findings;
  const shared = {
    id,
    "aria-label": name,
    "aria-describedby": `${id}-notes`,
    "aria-invalid": echo.problem !== undefined || healthOf(findings) === "failing",
    "data-path": field.path,
    "data-unsent": echo.problem && true,
    onBlur: echo.leave,
  };
  const chosen = field.widget === "choice" || field.widget === "oneOf";
  const meaning = chosen ? field.options.find(({ value }) => value === echo.text)?.detail : undefined;
  const width = field.widget === "oneOf" ? "half" : field.width;
  return (
    <div className={styles.field} data-field={field.id} data-width={width} data-widget={field.widget}>
      {!name && (
        <label htmlFor={id} data-required={field.required || undefined}>
          {field.label}
        </label>
      )}
      <Control field={field} echo={echo} shared={shared} />
      <FieldNotes
        id={`${id}-notes`}
        findings={findings}
        problem={echo.problem}
        note={field.note ?? meaning}
        help={field.help}
      />
    </div>
  );
}

interface ControlProps {
  field: FieldView;
  echo: Echo;
  shared: { id: string; "aria-label": string | undefined; onBlur: () => void };
}

function Control(props: ControlProps) {
  const { field, echo, shared } = props;
  switch (field.widget) {
    case "toggle": {
      const checked = (echo.text || field.placeholder).toLowerCase() === "true";
      return (
        <Switch {...shared} checked={checked} disabled={field.readOnly} onChange={(on) => echo.send(String(on))} />
      );
    }
    case "choice":
    case "oneOf":
      return <Chooser {...props} />;
    case "json":
      return <Code {...props} />;
    default:
      return <Text {...props} />;
  }
}

function Code({ field, echo, shared, ...rest }: ControlProps & { hidden?: boolean; cursor?: number | undefined }) {
  const { onBlur, ...named } = { ...shared, "aria-label": shared["aria-label"] ?? field.label, tabindex: 0 };
  const stated = Object.entries(named).filter(([, value]) => value !== undefined);
  return (
    <Contained quiet>
      <CodeInput
        {...rest}
        text={echo.text}
        isJson={field.widget === "json"}
        readOnly={field.readOnly}
        attributes={Object.fromEntries(stated.map(([key, value]) => [key, `${value}`]))}
        onChange={echo.send}
        onBlur={onBlur}
      />
    </Contained>
  );
}

function Chooser({ field, echo, shared }: ControlProps) {
  const clearable = field.widget === "choice" && !field.required;
  const hasEmpty = field.options.some(({ value }) => value === "");
  const unset = echo.text === "" ? field.placeholder || "Not set" : "Not set";
  return (
    <Select
      {...shared}
      className={echo.text === "" && !hasEmpty ? "muted" : undefined}
      value={echo.text}
      disabled={field.readOnly}
      onChange={(event) => echo.send(event.target.value)}
    >
      {!hasEmpty && (clearable || echo.text === "") && (
        <option value="" disabled={!clearable}>
          {clearable ? unset : "Choose…"}
        </option>
      )}
      {field.options.map(({ value, label, detail }) => (
        <option key={value} value={value}>
          {detail && value !== echo.text ? `${label}: ${detail}` : label}
        </option>
      ))}
    </Select>
  );
}

const MOST_ROWS = 14;

function Text({ field, echo, shared }: ControlProps) {
  const [revealed, setRevealed] = useState(false);
  const hidden = field.masked && !revealed;
  // A long text moves into an editor for good. One that grows key by key does so once the user has left it.
  const [editor, setEditor] = useState<{ cursor?: number }>();
  if (!editor && echo.text.length > LONG_TEXT && document.activeElement?.id !== shared.id) setEditor({});
  const onPaste = (event: ClipboardEvent<HTMLInputElement | HTMLTextAreaElement>) => {
    const pasted = withPlainBreaks(event.clipboardData.getData("text/plain"));
    if (pasted.length <= LONG_TEXT || field.readOnly) return;
    event.preventDefault();
    const { value, selectionStart, selectionEnd } = event.currentTarget;
    const before = value.slice(0, selectionStart ?? 0) + pasted;
    setEditor({ cursor: before.length });
    echo.send(before + value.slice(selectionEnd ?? 0));
  };
  const text = { ...shared, value: echo.text, placeholder: field.placeholder, readOnly: field.readOnly, onPaste };
  // A one-line input would drop the line breaks of a value that has some.
  const lines = echo.text.split("\n", MOST_ROWS).length;
  const long = field.widget === "multiline" || lines > 1;
  return (
    <div className={controls.text}>
      {editor ? (
        <Code {...{ field, echo, shared, hidden }} cursor={editor.cursor} />
      ) : long ? (
        <TextArea
          {...text}
          className={controls.area}
          data-code={lines > 1 || undefined}
          data-hidden={hidden || undefined}
          rows={lines}
          onChange={(event) => echo.send(event.target.value)}
        />
      ) : (
        <Combobox
          {...text}
          type={hidden ? "password" : "text"}
          aria-required={field.required}
          options={field.options}
          onChange={echo.send}
        />
      )}
      {field.masked && (
        <IconButton
          icon={hidden ? Eye : EyeOff}
          label={`${hidden ? "Show" : "Hide"} ${field.label}`}
          onClick={() => setRevealed(hidden)}
        />
      )}
      {field.widget === "password" && !field.readOnly && (
        <IconButton icon={Dices} label={`Generate ${field.label}`} onClick={() => echo.send(generatePassword())} />
      )}
    </div>
  );
}

/** Letters and digits only, since passwords end up in URLs and shell lines. 32 symbols divide a byte evenly. */
function generatePassword() {
  const symbols = "abcdefghjkmnpqrstuvwxyz23456789X";
  return Array.from(crypto.getRandomValues(new Uint8Array(26)), (byte) => symbols[byte % symbols.length]).join("");
}
