import { lazy } from "react";
import type { FederationGraph } from "../bindings";
import { Contained } from "../shared";
import styles from "./fate.module.css";

const Graph = lazy(() => import("./Graph"));

export function LazyGraph({ graph }: { graph: FederationGraph }) {
  return (
    <div className={styles.graphFrame}>
      <Contained>
        <Graph graph={graph} />
      </Contained>
    </div>
  );
}
