import { CircleAlert, TriangleAlert, Wrench } from "lucide-react";
import { commands, type FederationGraph, type GraphProblem, type PartyNode } from "../bindings";
import { openReview } from "../change";
import { Message } from "../form";
import { Button, lockReason, Notice, ObjectLink, Panel, Row, useConnection } from "../shared";
import { AddressForm, type SetAddress } from "./AddressForm";
import styles from "./fate.module.css";
import { nodeTitle } from "./words";

export function Problems({ graph, onAddress }: { graph: FederationGraph; onAddress: SetAddress }) {
  if (graph.problems.length === 0) {
    if (graph.links.some(({ state }) => state === "testFailed")) {
      return (
        <Notice health="failing">No route contradicts the specs, but a test failed. Route tests has the cause.</Notice>
      );
    }
    return graph.links.length > 0 && <Notice health="healthy">No route contradicts the specs that are here.</Notice>;
  }
  return (
    <Panel title="Problems">
      <ul className={styles.problems}>
        {graph.problems.map((problem) => (
          <Problem
            key={`${problem.node} ${problem.message}`}
            node={graph.nodes.find(({ id }) => id === problem.node)}
            {...{ problem, onAddress }}
          />
        ))}
      </ul>
    </Panel>
  );
}

interface ProblemProps {
  problem: GraphProblem;
  node: PartyNode | undefined;
  onAddress: SetAddress;
}

function Problem({ problem, node, onAddress }: ProblemProps) {
  const reference = node?.reference;
  const connection = useConnection(reference?.connection);
  const isError = problem.severity === "error";
  return (
    <li data-health={isError ? "failing" : "warning"}>
      {isError ? <CircleAlert role="img" aria-label="Error" /> : <TriangleAlert role="img" aria-label="Warning" />}
      <div>
        <p>
          <Message text={problem.message} />
        </p>
        {reference && (
          <small className="muted">
            <ObjectLink link={reference} connection={reference.connection}>
              {node.name}
            </ObjectLink>
            {` · ${problem.rule}`}
          </small>
        )}
      </div>
      <Row>
        {problem.needsAddressOf !== null && <AddressForm party={problem.needsAddressOf} onAddress={onAddress} />}
        {reference &&
          problem.repairs.map(({ label, edits }, position) => (
            <Button
              key={label}
              icon={position === 0 ? Wrench : undefined}
              variant={position === 0 ? undefined : "ghost"}
              unavailable={connection && lockReason(connection)}
              onClick={() => openReview(() => commands.proposeRepair(reference, `${nodeTitle(node)}: ${label}`, edits))}
            >
              {label}
            </Button>
          ))}
      </Row>
    </li>
  );
}
