import type { Failure } from "../bindings";
import { Notice } from "../shared";
import styles from "./render.module.css";

/** A program's message keeps its lines. */
export function RenderFailure({ failure }: { failure: Failure | undefined }) {
  return (
    failure && (
      <Notice health="failing">
        <span className={styles.output}>{failure.message}</span>
      </Notice>
    )
  );
}
