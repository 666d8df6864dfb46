import { ArrowRight, Network } from "lucide-react";
import { useState } from "react";
import {
  commands,
  type DesignChoices,
  type DesignPreview,
  type FederationDesign,
  type FederationGraph,
} from "../bindings";
import { openReview } from "../change";
import { Message } from "../form";
import {
  Button,
  Contained,
  EmptyState,
  FailedState,
  FailureNotice,
  go,
  LinkButton,
  Loading,
  Notice,
  numbered,
  Page,
  type PageProps,
  Panel,
  Tabs,
  useLive,
  useQuery,
  YamlView,
} from "../shared";
import { DesignForm } from "./DesignForm";
import styles from "./fate.module.css";
import { federationPlace } from "./kinds";
import { LazyGraph } from "./LazyGraph";
import { useScope } from "./scope";

export function DesignerPage({ connection }: PageProps) {
  const choices = useQuery(commands.designChoices, []);
  const existing = useLive(commands.watchFederation, [useScope(connection.id).scope]);
  const failure = choices.failure ?? existing.failure;
  if (failure) return <FailedState failure={failure} />;
  if (!choices.value || !existing.value || existing.value.loading) return <Loading />;
  return <Designer connection={connection.id} choices={choices.value} existing={existing.value.graph} />;
}

interface Props {
  connection: string;
  choices: DesignChoices;
  existing: FederationGraph;
}

/** A federation that is there sets the example; a new one starts with two parties. */
function startingDesign({ connection, choices, existing }: Props, addresses: FederationDesign["addresses"]) {
  const model = existing.nodes.find(({ role }) => role === "party");
  const party = { id: "", address: "", stack: model?.stack ?? "eggroll", connection };
  const isOffered = choices.versions.some(({ version }) => version === model?.version);
  const design: FederationDesign = {
    version: model && isOffered ? model.version : choices.defaultVersion,
    parties: model ? [party] : [party, party],
    cards: [],
    throughExchange: existing.nodes.some(({ role }) => role === "exchange"),
    exchange: { address: "", connection },
    addresses,
    domain: "",
    settings: { registry: "", pullSecrets: "", storage: { type: "none" }, ingressClass: "", size: "small" },
  };
  return design;
}

function Designer(props: Props) {
  const { connection, choices, existing } = props;
  const { scope, include } = useScope(connection);
  const [design, setDesign] = useState(() => startingDesign(props, scope.addresses));
  const [insisted, setInsisted] = useState(false);
  const { value: preview, failure } = useQuery(commands.previewDesign, [scope.connections, design]);
  const review = async () => {
    setInsisted(true);
    // The preview on screen may be a keystroke behind.
    const latest = await commands.previewDesign(scope.connections, design).catch(() => undefined);
    if (latest?.problems.length) return;
    openReview(() => commands.proposeDesign(scope.connections, design), {
      onApplied: () => {
        include(latest?.graph.nodes.flatMap(({ reference }) => reference?.connection ?? []) ?? []);
        go(federationPlace(connection));
      },
    });
  };
  const actions = (
    <>
      <LinkButton to={federationPlace(connection)}>Cancel</LinkButton>
      <Button variant="primary" icon={ArrowRight} onClick={review}>
        Review
      </Button>
    </>
  );
  return (
    <Page title={existing.nodes.length > 0 ? "Add parties" : "Design a federation"} actions={actions}>
      <DesignForm {...{ design, choices, existing, preview, insisted }} onChange={setDesign} />
      <FailureNotice failure={failure} />
      {preview && <Preview preview={preview} />}
    </Page>
  );
}

function Preview({ preview: { graph, specs, notes } }: { preview: DesignPreview }) {
  const [shown, setShown] = useState("0");
  if (graph.nodes.length === 0) {
    return (
      <Panel>
        <EmptyState icon={Network} title="Nothing to preview yet">
          Once the parties are complete, their specs appear here, with free node ports and routes in both directions.
        </EmptyState>
      </Panel>
    );
  }
  const tabs = numbered(specs).map(([value, { name, created, yaml }]) => ({
    value,
    label: created ? name : `${name} (updated)`,
    content: (
      <Contained>
        <YamlView label={`Spec of ${name}`} text={yaml} />
      </Contained>
    ),
  }));
  return (
    <>
      {[...new Set([...notes, ...graph.problems.map(({ message }) => message)])].map((text) => (
        <Notice key={text} health="warning">
          <Message text={text} />
        </Notice>
      ))}
      <div className={styles.preview}>
        <LazyGraph graph={graph} />
        {tabs.length > 0 && (
          <div className={styles.specs}>
            <Tabs label="Specs" options={tabs} value={Number(shown) < tabs.length ? shown : "0"} onChange={setShown} />
          </div>
        )}
      </div>
    </>
  );
}
