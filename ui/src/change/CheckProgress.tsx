import { useEffect, useEffectEvent, useState } from "react";
import { commands } from "../bindings";
import { Bar, useLive } from "../shared";
import styles from "./change.module.css";
import { useFlow } from "./flow";

/** How far the check of a change has come. Leaving Review meanwhile cancels the check. */
export function CheckProgress() {
  const { value: progress } = useLive(commands.watchReviewProgress, []);
  const [opening] = useState(() => useFlow.getState().serial);
  const leave = useEffectEvent(() => {
    if (progress && useFlow.getState().serial !== opening) commands.cancelReview(progress.serial);
  });
  useEffect(() => () => leave(), []);
  return (
    <div className={styles.progress}>
      {progress && (
        <Bar health="working" percent={progress.percent}>
          {progress.text}
        </Bar>
      )}
    </div>
  );
}
