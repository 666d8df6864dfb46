import { ArrowRight, GitCompareArrows, RefreshCw } from "lucide-react";
import type { SyntheticEvent } from "react";
import type { CompareChoices, CompareRequest, ConnectionView } from "../bindings";
import { Button, can, Form, Input, Labelled, Select, useOfferedConnections, usePreference } from "../shared";
import styles from "./compare.module.css";
import { cancel, compareOpening, type Run } from "./runs";

type Chosen = Omit<CompareRequest, "source" | "between">;

const NOTHING_CHOSEN: Chosen = { target: "", within: "", namespace: "", selector: "" };

/** What is compared with what. The choice is remembered, and nothing is asked of a cluster before the click. */
export function Pairing({
  source,
  choices,
  run,
}: {
  source: ConnectionView;
  choices: CompareChoices;
  run: Run | undefined;
}) {
  const [stored, store] = usePreference(`compare/${source.id}`, NOTHING_CHOSEN);
  const clusters = useOfferedConnections(stored.target).filter(({ id }) => choices.targets.includes(id));
  const target = clusters.find(({ id }) => id === stored.target) ?? (clusters.length === 1 ? clusters[0] : undefined);
  const subfolders = can(source, "rendered") ? [] : choices.subfolders;
  const chosen = {
    ...stored,
    target: target?.id ?? "",
    within: subfolders.includes(stored.within) ? stored.within : "",
  };
  // A result must never stand under another pair than its own.
  const bound = (key: keyof Chosen) => ({
    value: chosen[key],
    onChange: (event: { target: { value: string } }) => {
      cancel(source.id);
      store({ ...chosen, [key]: event.target.value });
    },
  });
  const start = (event: SyntheticEvent) => {
    event.preventDefault();
    if (target) compareOpening(source, target, { ...chosen, source: source.id, between: null });
  };
  return (
    <Form className={styles.pairing} onSubmit={start}>
      <Labelled label="Files">
        {(control) => (
          <Select {...control} {...bound("within")} disabled={subfolders.length === 0}>
            <option value="">{source.settings.name}</option>
            {subfolders.map((folder) => (
              <option key={folder}>{folder}</option>
            ))}
          </Select>
        )}
      </Labelled>
      <ArrowRight />
      <Labelled label="Cluster">
        {(control) => (
          <Select {...control} {...bound("target")}>
            {!target && <option value="">{clusters.length > 0 ? "Choose…" : "All are hidden"}</option>}
            {clusters.map(({ id, settings }) => (
              <option key={id} value={id}>
                {settings.production ? `${settings.name} (production)` : settings.name}
              </option>
            ))}
          </Select>
        )}
      </Labelled>
      <Labelled label="Default namespace">
        {(control) => (
          <Input
            {...control}
            {...bound("namespace")}
            placeholder={target?.open?.defaultNamespace ?? "The cluster's own"}
          />
        )}
      </Labelled>
      <Labelled label="Labels of other objects">
        {(control) => <Input {...control} {...bound("selector")} placeholder="Any" />}
      </Labelled>
      <Button
        type="submit"
        variant={run ? undefined : "primary"}
        icon={run ? RefreshCw : GitCompareArrows}
        busy={run?.view.state === "running"}
        unavailable={target ? undefined : "Choose a cluster first."}
      >
        {run ? "Compare again" : "Compare"}
      </Button>
    </Form>
  );
}
