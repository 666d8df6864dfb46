import { Plus } from "lucide-react";
import { memo, useRef, useState } from "react";
import type { FieldView } from "../bindings";
import { Button, Notice } from "../shared";
import { Collection } from "./Collection";
import { focusWithin } from "./focus";
import styles from "./form.module.css";
import { CustomField, Group, MultiChoice } from "./Groups";
import { findingsIn } from "./host";
import { type FieldProps, InputField } from "./InputField";
import { useAct } from "./useField";

/** The fields of a section, group or item. Rare ones wait as buttons until they are wanted or have something to show. */
export function Fields({ of: { children, path } }: { of: FieldView }) {
  const grid = useRef<HTMLDivElement>(null);
  const [unfolded, setUnfolded] = useState<string[]>([]);
  // Relative, so that a field keeps its place and focus when the entry that holds it is renamed.
  const key = (field: FieldView) => field.id.slice(path.length);
  const waiting = children.filter((field) => field.rare && !unfolded.includes(key(field)));
  const telling = waiting.filter((field) => field.stated || findingsIn(field).length > 0);
  if (telling.length > 0) setUnfolded([...unfolded, ...telling.map(key)]);
  const offered = waiting.filter((field) => !field.readOnly);
  const unfold = (field: FieldView) => setUnfolded((before) => [...before, key(field)]);
  return (
    <div className={styles.grid} ref={grid}>
      {children.map((field) => !waiting.includes(field) && <Field key={key(field)} field={field} />)}
      {offered.length > 0 && (
        <div className={styles.more}>
          {offered.map((field) => (
            <Offer
              key={key(field)}
              field={field}
              onTaken={unfold}
              onShown={() => focusWithin(grid.current, field.id)}
            />
          ))}
        </div>
      )}
    </div>
  );
}

interface OfferProps {
  field: FieldView;
  onTaken: (field: FieldView) => void;
  onShown: () => void;
}

function Offer({ field, onTaken, onShown }: OfferProps) {
  const { press } = useAct(field);
  const take = async () => {
    onTaken(field);
    if (["optional", "list", "rows", "map"].includes(field.widget)) await press({ type: "add" });
    setTimeout(onShown);
  };
  return (
    <button type="button" title={field.help || undefined} aria-label={`Add ${field.label}`} onClick={take}>
      <Plus />
      {field.label}
    </button>
  );
}

export const Field = memo(function Field({ field, name }: FieldProps) {
  switch (field.widget) {
    case "group":
    case "optional":
      return <Group field={field} name={name} />;
    case "list":
    case "rows":
    case "map":
      return <Collection field={field} name={name} />;
    case "multiChoice":
      return <MultiChoice field={field} name={name} />;
    case "custom":
      return <CustomField field={field} name={name} />;
    case "button":
      return <Action field={field} />;
    case "notice":
      return <Notice>{[field.label, field.note].join(" ")}</Notice>;
    case "oneOf":
      return (
        <>
          <InputField field={field} name={name} />
          {field.children.length > 0 && <Fields key={field.value} of={field} />}
        </>
      );
    default:
      return <InputField field={field} name={name} />;
  }
});

function Action({ field }: FieldProps) {
  const { press } = useAct(field);
  return (
    <div className={styles.action}>
      <Button disabled={field.readOnly} onClick={() => press({ type: "input", text: "" })}>
        {field.label}
      </Button>
      <span className={styles.help}>{field.note ?? field.help}</span>
    </div>
  );
}
