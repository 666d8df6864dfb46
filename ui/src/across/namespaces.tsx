import { Input, usePreference } from "../shared";
import styles from "./across.module.css";

const useText = () => usePreference("namespaces-across", "");

/** None means all. */
export const useNamespacesAcross = () =>
  useText()[0]
    .split(/[\s,]+/)
    .filter(Boolean);

/** Typed rather than picked, since each connection has its own list. */
export function NamespacesField() {
  const [text, setText] = useText();
  return (
    <Input
      className={styles.field}
      aria-label="Namespaces"
      title="Names of namespaces, with commas between"
      placeholder="All namespaces"
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}
