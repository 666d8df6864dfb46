import { Fragment } from "react";
import type { BlamedLine, CellView } from "../bindings";
import { CellValue } from "../shared";
import styles from "./received.module.css";

const SIGNS = { added: "+", removed: "-", near: " ", far: " " };

export const isChanged = ({ fate }: BlamedLine) => fate === "added" || fate === "removed";

export const cellText = (cell?: CellView | null) => (cell && "text" in cell ? cell.text : "");

interface Props {
  lines: BlamedLine[];
  connection: string;
  /** Whether to show the lines that are far from any change. */
  whole?: boolean;
}

/** YAML as a difference. Each run of changed lines is headed by what changed it. */
export function Lines({ lines, connection, whole }: Props) {
  if (!whole && !lines.some(isChanged)) return null;
  const shown = lines.filter((line) => whole || line.fate !== "far");
  // In a narrow pane, the indentation that all lines share would take most of the width.
  const indent = Math.min(...shown.map(({ text }) => text.search(/\S/)).filter((depth) => depth >= 0));
  return (
    <div className={styles.lines}>
      {[...lines.entries()].map(([position, { text, fate, by }]) => {
        const previous = lines[position - 1];
        if (fate === "far" && !whole) {
          return previous?.fate !== "far" && <div key={position} className={styles.fold} aria-hidden />;
        }
        return (
          <Fragment key={position}>
            {by && cellText(by) !== cellText(previous?.by) && (
              <div className={styles.author}>
                <CellValue cell={by} connection={connection} />
              </div>
            )}
            <div className={styles.line} data-fate={fate}>
              {`${SIGNS[fate]} ${text.slice(indent)}`}
            </div>
          </Fragment>
        );
      })}
    </div>
  );
}
