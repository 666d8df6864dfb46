import { Plus, Trash2 } from "lucide-react";
import { type ReactNode, type Ref, useId, useMemo, useRef } from "react";
import { attempt, Button, Checkbox, Contained, contributions, IconButton, Notice } from "../shared";
import { FieldNotes } from "./FieldNotes";
import { Fields } from "./Fields";
import { focusWithin } from "./focus";
import styles from "./form.module.css";
import { useHost } from "./host";
import type { FieldProps } from "./InputField";
import { useAct } from "./useField";

interface FrameProps extends FieldProps {
  action?: ReactNode;
  boxed?: boolean;
  ref?: Ref<HTMLFieldSetElement>;
  children?: ReactNode;
}

/** A heading over several controls, with the notes that concern them all. */
export function Frame({ field, name, action, boxed, ref, children }: FrameProps) {
  const id = useId();
  const label = name ? "" : field.label;
  return (
    <fieldset
      ref={ref}
      className={styles.frame}
      data-field={field.id}
      data-boxed={boxed || undefined}
      aria-label={name}
      aria-labelledby={label ? id : undefined}
    >
      {label && (
        <div className={styles.heading}>
          <div>
            <span id={id} data-required={field.required || undefined}>
              {label}
            </span>
            <FieldNotes findings={[]} help={field.help} />
          </div>
          {action}
        </div>
      )}
      {children}
      {!label && action}
      <FieldNotes findings={field.findings} note={field.note} help={label ? "" : field.help} />
    </fieldset>
  );
}

export function Group({ field, name }: FieldProps) {
  const { press } = useAct(field);
  const frame = useRef<HTMLFieldSetElement>(null);
  const toggle = async () => {
    await press({ type: field.stated ? "remove" : "add" });
    focusWithin(frame.current);
  };
  const action = field.stated ? (
    <IconButton small icon={Trash2} label={`Remove ${field.label}`} onClick={toggle} />
  ) : (
    <Button small icon={Plus} aria-label={`Add ${field.label}`} onClick={toggle}>
      Add
    </Button>
  );
  const optional = field.widget === "optional";
  return (
    <Frame
      ref={frame}
      field={field}
      name={name}
      boxed={optional && field.stated}
      action={optional && !field.readOnly && action}
    >
      {field.children.length > 0 && <Fields of={field} />}
    </Frame>
  );
}

export function MultiChoice({ field, name }: FieldProps) {
  const { press } = useAct(field);
  return (
    <Frame field={field} name={name}>
      <div className={styles.ticks}>
        {field.options.map(({ value, label, detail, chosen }) => (
          <Checkbox
            key={value}
            value={value}
            checked={chosen}
            disabled={field.readOnly}
            onChange={() => press({ type: "input", text: value })}
          >
            <span>
              {label} <small className={styles.help}>{detail}</small>
            </span>
          </Checkbox>
        ))}
      </div>
    </Frame>
  );
}

export function CustomField({ field, name }: FieldProps) {
  const host = useHost();
  const { press } = useAct(field);
  const [wanted, json] = field.custom ?? ["", "null"];
  const data: unknown = useMemo(() => JSON.parse(json), [json]);
  const Widget = contributions("formWidgets").find((widget) => widget.name === wanted)?.component;
  return (
    <Frame field={field} name={name}>
      {Widget ? (
        <Contained>
          <Widget
            connection={host.connection}
            field={field}
            value={field.value}
            data={data}
            send={(text) => press({ type: "input", text })}
            edit={(edits) => attempt(() => host.edit(edits))}
          />
        </Contained>
      ) : (
        <Notice>Edit this field in the YAML.</Notice>
      )}
    </Frame>
  );
}
