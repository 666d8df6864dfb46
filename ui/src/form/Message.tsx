import styles from "./form.module.css";

/** A finding's message, with what it quotes in backticks set as code. */
export function Message({ text }: { text: string }) {
  return text.split(/`([^`]+)`/).map((part, position) =>
    position % 2 === 1 ? (
      <code key={position} className={styles.quoted}>
        {part}
      </code>
    ) : (
      part
    ),
  );
}
