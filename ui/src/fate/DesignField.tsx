import { type ComponentProps, type ReactNode, useId } from "react";
import { Input, Select, useOfferedConnections } from "../shared";
import styles from "./fate.module.css";

interface Control {
  "aria-label": string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
  value: string;
  onChange: (event: { target: { value: string } }) => void;
}

interface FieldProps {
  label: string;
  /** Tells it from its like in other rows. */
  name?: string;
  value: string;
  problem?: string | undefined;
  onChange: (value: string) => void;
  children?: (control: Control) => ReactNode;
  placeholder?: string;
}

export function Field({ label, name = label, value, problem, onChange, placeholder, children }: FieldProps) {
  const id = useId();
  const control: Control = {
    "aria-label": name,
    "aria-invalid": !!problem,
    "aria-describedby": problem && id,
    value,
    onChange: ({ target }) => onChange(target.value),
  };
  return (
    <div className={styles.field}>
      <span aria-hidden>{label}</span>
      {children ? children(control) : <Input placeholder={placeholder} {...control} />}
      {problem && (
        <small id={id} role="alert">
          {problem}
        </small>
      )}
    </div>
  );
}

export function ConnectionSelect(control: ComponentProps<"select">) {
  return (
    <Select {...control}>
      {useOfferedConnections(control.value).map(({ id, settings }) => (
        <option key={id} value={id}>
          {settings.name}
        </option>
      ))}
    </Select>
  );
}
