import { GitCompareArrows, Layers, Unplug } from "lucide-react";
import { type ConnectionView, commands } from "../bindings";
import { can, EmptyState, FailedState, LinkButton, Loading, Page, type PageProps, useQuery } from "../shared";
import { Pairing } from "./Pairing";
import { Progress } from "./Progress";
import { type Run, useRun } from "./runs";

export function ComparePage({ connection }: PageProps) {
  const { value: choices, failure } = useQuery(commands.compareChoices, [connection.id]);
  const run = useRun(connection, connection.id);

  return (
    <Page title="Compare" note="These files, against what a cluster holds" bare>
      {failure && <FailedState failure={failure} />}
      {!failure && !choices && <Loading />}
      {choices?.targets.length === 0 && (
        <EmptyState
          icon={Unplug}
          title="There is no cluster to compare with"
          actions={<LinkButton to={{}}>Add a connection</LinkButton>}
        >
          Quarterdeck lists the contexts of your kubeconfig. The home page can also start a practice cluster.
        </EmptyState>
      )}
      {!!choices?.targets.length && (
        <>
          <Pairing key={connection.id} source={connection} choices={choices} run={run} />
          <Outcome source={connection} run={run} />
        </>
      )}
    </Page>
  );
}

function Outcome({ source, run }: { source: ConnectionView; run: Run | undefined }) {
  const render = can(source, "packages") && (
    <LinkButton icon={Layers} to={{ connection: source.id, page: "render" }}>
      Render an overlay or a chart
    </LinkButton>
  );
  if (!run) {
    return (
      <EmptyState icon={GitCompareArrows} title="See how a cluster differs from these files" actions={render}>
        Each object is tried on the cluster as a dry run, so defaults and other managers' fields do not count. Nothing
        is changed until you review it.
      </EmptyState>
    );
  }
  return <Progress source={source} run={run} instead={render} />;
}
