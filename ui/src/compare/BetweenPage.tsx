import { ArrowRight, GitCompareArrows, RefreshCw } from "lucide-react";
import { type SyntheticEvent, useEffect } from "react";
import { type Between, type ConnectionView, commands } from "../bindings";
import { Combobox } from "../form";
import {
  Button,
  EmptyState,
  Form,
  go,
  Labelled,
  Page,
  type PageProps,
  Select,
  useLive,
  useNamespaces,
  useOfferedConnections,
  usePreference,
} from "../shared";
import styles from "./compare.module.css";
import { Progress } from "./Progress";
import { betweenKey, cancel, compareOpening, useRun } from "./runs";

/** Compares a namespace with one of another connection. The place's `of` and `name` narrow that to one object. */
export function BetweenPage({ connection, place }: PageProps) {
  const key = betweenKey(connection.id);
  const [picked] = useNamespaces(connection.id);
  const [storedTarget, setTarget] = usePreference(key, "");
  const others = useOfferedConnections(storedTarget);
  const target = others.find(({ id }) => id === storedTarget);

  const { of, name = "", namespace = picked[0] ?? "", to = "" } = place.params ?? {};
  const amend = (params: Record<string, string>) =>
    go({ ...place, params: { ...place.params, ...params } }, { replace: true });
  const between: Between = { namespace, targetNamespace: to, kind: of || null, name };
  const request = { source: connection.id, target: target?.id ?? "", within: "", namespace: "", selector: "", between };
  const isClusterWide = !!of && !connection.open?.kinds.find(({ info }) => info.id === of)?.info.namespaced;
  const what = of && `${of.split(".")[0]} ${name}`;

  // A result must never stand under another pair than its own.
  const latest = useRun(connection, key);
  const run = JSON.stringify(latest?.request) === JSON.stringify(request) ? latest : undefined;
  useEffect(() => {
    if (latest && !run) cancel(key);
  }, [latest, run, key]);

  const start = (event: SyntheticEvent) => {
    event.preventDefault();
    if (target) compareOpening(connection, target, request);
  };
  const whole = of && !isClusterWide && (
    <Button onClick={() => amend({ of: "", name: "" })}>Compare the whole namespace</Button>
  );
  return (
    <Page title="Compare" note={`${what || "A namespace"}, against another connection`} actions={whole} bare>
      <Form className={`${styles.pairing} ${styles.between}`} onSubmit={start}>
        <NamespaceField
          label={`Namespace in ${connection.settings.name}`}
          connection={connection}
          disabled={!!of}
          placeholder={isClusterWide ? "Cluster-wide" : undefined}
          value={namespace}
          onChange={(namespace) => amend({ namespace })}
        />
        <ArrowRight />
        <Labelled label="Other connection">
          {(control) => (
            <Select {...control} value={target?.id ?? ""} onChange={(event) => setTarget(event.target.value)}>
              {!target && <option value="">Choose…</option>}
              {others.map(({ id, settings }) => (
                <option key={id} value={id}>
                  {settings.production ? `${settings.name} (production)` : settings.name}
                </option>
              ))}
            </Select>
          )}
        </Labelled>
        <NamespaceField
          label="Namespace there"
          connection={target}
          disabled={isClusterWide}
          placeholder={isClusterWide ? "Cluster-wide" : "The same"}
          value={to}
          onChange={(to) => amend({ to })}
        />
        <Button
          type="submit"
          variant={run ? undefined : "primary"}
          icon={run ? RefreshCw : GitCompareArrows}
          busy={run?.view.state === "running"}
          unavailable={target ? undefined : "Choose the other connection first."}
        >
          {run ? "Compare again" : "Compare"}
        </Button>
      </Form>
      {run ? (
        <Progress source={connection} run={run} />
      ) : (
        <EmptyState icon={GitCompareArrows} title={`See how ${what || "a namespace"} differs elsewhere`}>
          Both sides are read and compared field by field. You can then copy objects either way. Nothing is changed
          until you review it.
        </EmptyState>
      )}
    </Page>
  );
}

interface NamespaceFieldProps {
  label: string;
  /** Its namespaces are suggested, if it is open. */
  connection: ConnectionView | undefined;
  disabled: boolean;
  placeholder: string | undefined;
  value: string;
  onChange: (value: string) => void;
}

function NamespaceField({ label, connection, ...input }: NamespaceFieldProps) {
  const isOpen = connection?.open && !input.disabled;
  const names = useLive(commands.watchNamespaces, isOpen ? [connection.id] : null).value;
  const options = ((isOpen && names) || []).map((value) => ({ value, label: value, detail: "", chosen: false }));
  return <Labelled label={label}>{(control) => <Combobox {...control} {...input} options={options} />}</Labelled>;
}
