import { Layers, Network, Plus, Rocket } from "lucide-react";
import { type ConnectionView, commands, type FederationGraph } from "../bindings";
import {
  attempt,
  Button,
  EmptyState,
  FailedState,
  LinkButton,
  Loading,
  lockReason,
  Menu,
  Notice,
  Page,
  type PageProps,
  Panel,
  plural,
  SimpleTable,
  Status,
  useLive,
  useOfferedConnections,
} from "../shared";
import { Causes, isDown } from "./Causes";
import { FederationCertificates } from "./Certificates";
import { InstalledKubeFates } from "./InstalledKubeFates";
import { InstalledParties } from "./InstalledParties";
import { openInstall } from "./InstallPanel";
import { designerPlace, hasWorkloads, isCluster } from "./kinds";
import { LazyGraph } from "./LazyGraph";
import { Parties } from "./Parties";
import { Problems } from "./Problems";
import { RouteTests } from "./RouteTests";
import { AtSite } from "./RunningParty";
import { useScope } from "./scope";
import { LINK_STATES, nodeTitle } from "./words";

export function FederationPage({ connection }: PageProps) {
  const { scope, toggle, setAddress } = useScope(connection.id);
  const { value: view, failure } = useLive(commands.watchFederation, [scope]);
  const others = useOfferedConnections(...scope.connections).filter(({ id }) => id !== connection.id);
  const sources = others.map(({ id, settings }) => ({
    label: settings.name,
    checked: scope.connections.includes(id),
    run: () => toggle(id),
  }));
  const graph = view?.graph.nodes.length ? view.graph : undefined;
  const design = (
    <LinkButton to={designerPlace(connection.id)} variant="primary" icon={Plus}>
      {graph ? "Add parties" : "Design a federation"}
    </LinkButton>
  );
  const actions = (
    <>
      {sources.length > 0 && (
        <Menu items={sources}>
          <Button icon={Layers}>{plural(scope.connections.length, "connection")}</Button>
        </Menu>
      )}
      {isCluster(connection) && <InstallButton connection={connection} />}
      {graph && design}
    </>
  );
  const parties = graph?.nodes.filter(({ role, partyId }) => role !== "exchange" && partyId !== null).length;
  return (
    <Page title="Federation" note={parties && plural(parties, "party", "parties")} actions={actions}>
      {failure && <FailedState failure={failure} />}
      {view?.gaps.map((gap) => (
        <Notice key={gap} health="warning">
          {gap}
        </Notice>
      ))}
      {isCluster(connection) && <InstalledKubeFates connection={connection} />}
      {!failure && !graph && (!view || view.loading) && <Loading />}
      {view && !graph && !view.loading && (
        <Panel>
          <EmptyState icon={Network} title="No party specs here" actions={design}>
            FATE trains one model across organisations, each running a party. Design some here, or add the connections
            that hold their specs: a KubeFATE service, or a folder of cluster.yaml files.
          </EmptyState>
        </Panel>
      )}
      {graph && (
        <>
          <LazyGraph graph={graph} />
          {graph.nodes.map(
            ({ id, reference, modules }) =>
              reference &&
              isDown(modules) && (
                <AtSite key={id} party={reference}>
                  {(site) => <Causes site={site} frame={Panel} />}
                </AtSite>
              ),
          )}
          <Problems graph={graph} onAddress={setAddress} />
          <Parties graph={graph} scope={scope} onAddress={setAddress} />
          {view && <RouteTests view={view} scope={scope} />}
          <Routes graph={graph} />
          <FederationCertificates connections={scope.connections} specs={graph} />
        </>
      )}
      {hasWorkloads(connection) && <InstalledParties connection={connection} />}
    </Page>
  );
}

function InstallButton({ connection }: { connection: ConnectionView }) {
  return (
    <Button
      icon={Rocket}
      unavailable={lockReason(connection)}
      onClick={() => attempt(() => openInstall(connection.id))}
    >
      Install KubeFATE
    </Button>
  );
}

function Routes({ graph }: { graph: FederationGraph }) {
  const title = (id: string) => nodeTitle(graph.nodes.find((node) => node.id === id));
  const rows = graph.links.map(({ from, to, state, endpoints }) => [
    title(from),
    title(to),
    <Status key="state" health={LINK_STATES[state][0]}>
      {LINK_STATES[state][1]}
    </Status>,
    <code key="endpoints">{endpoints.join("; ")}</code>,
  ]);
  return (
    rows.length > 0 && (
      <Panel title="Routes" actions={<span className="muted">Specs are compared; only a test sends traffic</span>}>
        <SimpleTable label="Routes" columns={["From", "To", "State", "Through"]} rows={rows} />
      </Panel>
    )
  );
}
