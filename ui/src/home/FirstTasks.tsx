import { ArrowRight, Globe, Hourglass, SquarePen } from "lucide-react";
import { SAMPLE } from "../bindings";
import { openEditor } from "../editor";
import { attempt, Button, go, Panel, Row, tablePlace } from "../shared";
import styles from "./home.module.css";

const TASKS = [
  {
    icon: Hourglass,
    title: "Find out why a pod is pending",
    text: "See each node's reason for turning it down, and the smallest change that would let it run.",
    action: "Open the pending pod",
    run: () => go({ ...tablePlace(SAMPLE, "Pod"), object: { kind: "Pod", key: "ml/train-embeddings" } }),
  },
  {
    icon: SquarePen,
    title: "See where replicas would land",
    text: "Change a Deployment's replicas or requests, and watch the placement follow as you type.",
    action: "Edit the storefront",
    run: () =>
      openEditor({ type: "edit", reference: { connection: SAMPLE, kind: "Deployment.apps", key: "shop/storefront" } }),
  },
  {
    icon: Globe,
    title: "Spread a workload over a fleet",
    text: "Compare where each workload runs now with what its policy would decide, cluster by cluster.",
    action: "Open the fleet",
    run: () => go({ connection: SAMPLE, page: "fleet" }),
  },
];

/** Ways into the previews, on the Sample, where nothing can break. */
export function FirstTasks() {
  return TASKS.map(({ icon: Icon, title, text, action, run }) => (
    <Panel key={title} className={styles.task}>
      <strong>
        <Icon /> {title}
      </strong>
      <p>{text}</p>
      <Row>
        <Button onClick={() => attempt(async () => run())}>
          {action} <ArrowRight />
        </Button>
      </Row>
    </Panel>
  ));
}
