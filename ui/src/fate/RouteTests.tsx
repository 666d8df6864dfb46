import { FlaskConical } from "lucide-react";
import { commands, type FederationScope, type FederationView, type Health, type RouteTestView } from "../bindings";
import { openReview } from "../change";
import { Age, Button, ObjectLink, Panel, Row, SimpleTable, Status } from "../shared";
import styles from "./fate.module.css";
import { nodeTitle } from "./words";

const OUTCOMES: Record<RouteTestView["outcome"]["type"], [Health, string]> = {
  running: ["working", "Testing"],
  passed: ["healthy", "Tested"],
  failed: ["failing", "Test failed"],
  inconclusive: ["warning", "Inconclusive"],
  outdated: ["neutral", "Not tested"],
};

function explanation({ outcome }: RouteTestView) {
  switch (outcome.type) {
    case "running":
      return "The toy job is running.";
    case "passed":
      return outcome.seconds === null ? "The toy job succeeded." : `The toy job succeeded in ${outcome.seconds} s.`;
    case "outdated":
      return "The route or a party has changed since the last test.";
    default:
      return outcome.cause;
  }
}

function Result({ test }: { test: RouteTestView }) {
  return (
    <div className={styles.testResult}>
      <p>{explanation(test)}</p>
      <small className="muted">
        <Age time={test.time} /> ago
        {test.job && (
          <>
            {" · "}
            <ObjectLink link={test.job} connection={test.job.connection}>
              Job {test.job.key}
            </ObjectLink>
          </>
        )}
      </small>
    </div>
  );
}

/** One row for each two parties, since a job uses the routes of both. */
export function RouteTests({ view: { graph, pairs }, scope }: { view: FederationView; scope: FederationScope }) {
  const rows = pairs.map(({ nodes: [from, to], test }) => {
    const between = [from, to].map((id) => nodeTitle(graph.nodes.find((node) => node.id === id))).join(" and ");
    const [health, word] = OUTCOMES[test?.outcome.type ?? "outdated"];
    return [
      between,
      <Status key="state" health={health}>
        {word}
      </Status>,
      test && <Result key="result" test={test} />,
      <Row key="actions" className={styles.rowActions}>
        <Button
          small
          icon={FlaskConical}
          aria-label={`Test route between ${between}`}
          onClick={() => openReview(() => commands.proposeRouteTest(scope, from, to))}
        >
          Test route
        </Button>
      </Row>,
    ];
  });
  return (
    rows.length > 0 && (
      <Panel
        title="Route tests"
        className={styles.parties}
        actions={<span className="muted">A test runs FATE's toy job between two parties</span>}
      >
        <SimpleTable label="Route tests" columns={["Between", "State", "Result", "Actions"]} rows={rows} />
      </Panel>
    )
  );
}
