import clsx from "clsx";
import { ChevronDown, Search } from "lucide-react";
import { type ComponentProps, type ComponentPropsWithoutRef, type ReactNode, useId } from "react";
import styles from "./controls.module.css";

const verbatim = { spellCheck: false, autoComplete: "off", autoCapitalize: "off", autoCorrect: "off" };

export function Input({ className, ...rest }: ComponentProps<"input">) {
  return <input className={clsx(styles.input, className)} {...verbatim} {...rest} />;
}

export function TextArea({ className, ...rest }: ComponentProps<"textarea">) {
  return <textarea className={clsx(styles.input, styles.area, className)} rows={4} {...verbatim} {...rest} />;
}

/** WebKitGTK keeps every form and its controls until the window closes, along with all that is in them. */
function emptyWhenGone(element: HTMLElement | null) {
  // A ref is also taken off an element that is only hidden.
  return () => queueMicrotask(() => element?.isConnected || element?.replaceChildren());
}

export function Form(props: ComponentPropsWithoutRef<"form">) {
  return <form ref={emptyWhenGone} {...props} />;
}

export function Select({ className, ...rest }: ComponentPropsWithoutRef<"select">) {
  return (
    <span className={clsx(styles.adorned, styles.select, className)}>
      <select ref={emptyWhenGone} className={styles.input} {...rest} />
      <ChevronDown />
    </span>
  );
}

export function SearchInput({ className, ...rest }: ComponentProps<"input">) {
  return (
    <span className={clsx(styles.adorned, styles.search, className)}>
      <Search />
      <Input role="searchbox" {...rest} />
    </span>
  );
}

interface CheckProps extends Omit<ComponentProps<"input">, "onChange"> {
  checked: boolean;
  onChange: (checked: boolean) => void;
}

/** Its children are its label; without any, give it an `aria-label`. */
export function Checkbox({ children, className, onChange, ...rest }: CheckProps) {
  return (
    <label className={clsx(styles.check, className)}>
      <input
        type="checkbox"
        className={rest.role === "switch" ? styles.toggle : styles.box}
        onChange={(event) => onChange(event.target.checked)}
        {...rest}
      />
      {children}
    </label>
  );
}

export function Switch(props: CheckProps) {
  return <Checkbox role="switch" {...props} />;
}

/** Put it inside its label. */
export function Radio(props: ComponentProps<"input">) {
  return <input type="radio" className={styles.box} {...props} />;
}

interface LabelledProps {
  label: string;
  help?: ReactNode;
  /** Spread the argument on the control. */
  children: (control: { id: string; "aria-describedby": string | undefined }) => ReactNode;
}

/** A label and help around one control, for dialogs. Manifests are edited through the form renderer instead. */
export function Labelled({ label, help, children }: LabelledProps) {
  const id = useId();
  return (
    <div className={styles.field}>
      <label htmlFor={id}>{label}</label>
      {children({ id, "aria-describedby": help ? `${id}-help` : undefined })}
      {help && (
        <p id={`${id}-help`} className={styles.help}>
          {help}
        </p>
      )}
    </div>
  );
}
