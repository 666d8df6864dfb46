import { CircleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { ConnectionView } from "../bindings";
import { Bar, Button, EmptyState } from "../shared";
import styles from "./compare.module.css";
import { Results } from "./Results";
import { cancel, keyOf, type Run } from "./runs";

/** A comparison under way, and then its result. `instead` is offered if it fails. */
export function Progress({ source, run, instead }: { source: ConnectionView; run: Run; instead?: ReactNode }) {
  const { view, request } = run;
  switch (view.state) {
    case "running":
      return (
        <div className={styles.running}>
          <div role="status">{view.activity}…</div>
          <Bar health="working" percent={view.percent} />
          <Button onClick={() => cancel(keyOf(request))}>Cancel</Button>
        </div>
      );
    case "failed":
      return (
        <EmptyState icon={CircleAlert} health="failing" title="Nothing was compared" actions={instead}>
          {view.failure.message}
        </EmptyState>
      );
    case "done":
      return <Results key={view.summary.id} source={source} target={request.target} summary={view.summary} />;
  }
}
