import { lazy, type ReactNode, useState } from "react";
import { Button } from "../controls/Button";
import { count } from "../text";
import styles from "./display.module.css";
import { Contained } from "./States";

const CodeView = lazy(() => import("../code/CodeView"));

/** WebKit lays out all of a text, which takes seconds for a megabyte. A longer one than this goes into an editor. */
export const LONG_TEXT = 5000;
const PREVIEW = 600;
const FIRST_ITEMS = 50;

/** The start of a text, for a place that has room for a line at most. */
export const clipped = (text: string) =>
  text.length > PREVIEW ? `${text.slice(0, PREVIEW).replace(/[\ud800-\udbff]$/, "")}…` : text;

/** A block of text. A long one shows its start, and opens in a viewer that has a search. */
export function CodeBlock({ label, text }: { label: string; text: string }) {
  const [whole, setWhole] = useState(false);
  if (text.length <= LONG_TEXT) return <pre className={styles.code}>{text}</pre>;
  return (
    <>
      {whole ? (
        <div className={styles.viewer}>
          <Contained>
            <CodeView label={label} text={text} />
          </Contained>
        </div>
      ) : (
        <pre className={`${styles.code} ${styles.preview}`}>{clipped(text)}</pre>
      )}
      <Button small className={styles.more} aria-expanded={whole} onClick={() => setWhole(!whole)}>
        {whole ? "Show only the start" : `Show all ${count(text.length)} characters`}
      </Button>
    </>
  );
}

/** Draws the first items of a list, and all of them on request. */
export function FirstItems<T>({ of, children }: { of: T[]; children: (items: T[]) => ReactNode }) {
  const [whole, setWhole] = useState(false);
  return (
    <>
      {children(whole ? of : of.slice(0, FIRST_ITEMS))}
      {of.length > FIRST_ITEMS && (
        <Button small className={styles.more} aria-expanded={whole} onClick={() => setWhole(!whole)}>
          {whole ? `Show only the first ${FIRST_ITEMS}` : `Show all ${count(of.length)}`}
        </Button>
      )}
    </>
  );
}
