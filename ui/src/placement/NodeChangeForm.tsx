import { Plus } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Effect, NodeChange, WhatIfChoices } from "../bindings";
import { Button, Form, Input, Labelled, Select } from "../shared";
import { NodeTicks, Pick, RequestFields, Text, workloadOf, workloadOptions } from "./WhatIfFields";
import styles from "./whatIf.module.css";

type Sort = NodeChange["type"] | "drainSeveral";

const SORTS: Record<Sort, string> = {
  drain: "Drain a node",
  drainSeveral: "Drain several nodes",
  loseZone: "Lose a zone",
  cordon: "Cordon a node",
  uncordon: "Uncordon a node",
  remove: "Remove a node",
  add: "Add a node",
  capacity: "Change a node's capacity",
  label: "Change a node's label",
  taint: "Taint a node",
  untaint: "Remove a taint",
  scale: "Change replicas",
  requests: "Change requests",
  fill: "How many more replicas fit?",
  addEnough: "How many nodes are needed?",
};

const NOT_FOR_CLUSTERS: Sort[] = ["drainSeveral", "loseZone", "requests", "fill", "addEnough"];

/** A change as a line of the list of supposed changes. */
export function describeChange(change: NodeChange): string {
  switch (change.type) {
    case "add":
      return `Add ${change.node}, like ${change.like}`;
    case "addEnough":
      return `Add enough nodes like ${change.like}`;
    case "loseZone":
      return `Lose the zone ${change.zone}`;
    case "capacity":
      return `Set ${change.resource} of ${change.node} to ${change.amount}`;
    case "label":
      return change.value === null
        ? `Remove the label ${change.key} from ${change.node}`
        : `Label ${change.node} ${change.key}=${change.value}`;
    case "taint":
      return `Taint ${change.node} ${[change.taint.key, change.taint.value].filter(Boolean).join("=")}:${change.taint.effect}`;
    case "untaint":
      return `Remove the taint ${change.key} from ${change.node}`;
    case "scale":
      return `Scale ${named(change.key)} to ${change.replicas}`;
    case "fill":
      return `Scale ${named(change.key)} to what fits`;
    case "requests": {
      const { container, cpu, memory } = change.requests;
      const amounts = [cpu ? `${cpu} CPU` : "no CPU", memory ? `${memory} memory` : "no memory"];
      return `Request ${amounts.join(" and ")} for ${container} in ${named(change.key)}`;
    }
    default:
      return SORTS[change.type].replace("a node", change.node);
  }
}

/** A folder's keys go on to name the file. */
const named = (key: string) => key.split(" ")[0];

function read(type: Sort, form: FormData): NodeChange[] {
  const field = (name: string) => String(form.get(name) ?? "").trim();
  const [node, key, value] = [field("node"), field("key"), field("value")];
  const workload = workloadOf(field("workload"));
  switch (type) {
    case "drainSeveral":
      return form.getAll("nodes").map((node) => ({ type: "drain", node: String(node) }));
    case "loseZone":
      return [{ type, zone: field("zone") }];
    case "add":
      return [{ type, node: field("name"), like: node }];
    case "addEnough":
      return [{ type, like: node }];
    case "capacity":
      return [{ type, node, resource: field("resource"), amount: field("amount") }];
    case "label":
      return [{ type, node, key, value: value || null }];
    case "taint":
      return [{ type, node, taint: { key, value, effect: field("effect") as Effect } }];
    case "untaint":
      return [{ type, node, key }];
    case "scale":
      return [{ type, ...workload, replicas: Number(field("replicas")) }];
    case "fill":
      return [{ type, ...workload }];
    case "requests": {
      const requests = { container: field("container"), cpu: field("cpu"), memory: field("memory") };
      return requests.container ? [{ type, ...workload, requests }] : [];
    }
    default:
      return [{ type, node }];
  }
}

interface Props {
  connection: string;
  /** Most of the changes can also be supposed of a fleet's clusters. */
  noun?: "node" | "cluster";
  choices: WhatIfChoices;
  onAdd: (changes: NodeChange[]) => void;
}

/** The form that adds a change to a what-if. */
export function NodeChangeForm({ connection, noun = "node", choices, onAdd }: Props) {
  const [type, setType] = useState<Sort>("drain");
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    onAdd(read(type, new FormData(event.currentTarget)));
  };
  const sorts = (Object.keys(SORTS) as Sort[]).filter((sort) => noun === "node" || !NOT_FOR_CLUSTERS.includes(sort));
  return (
    <Form className={styles.form} onSubmit={submit}>
      <Labelled label="Change">
        {(control) => (
          <Select {...control} value={type} onChange={(event) => setType(event.target.value as Sort)}>
            {sorts.map((sort) => (
              <option key={sort} value={sort}>
                {SORTS[sort].replace("node", noun)}
              </option>
            ))}
          </Select>
        )}
      </Labelled>
      <Fields type={type} connection={connection} noun={noun} choices={choices} />
      <Button type="submit" icon={Plus}>
        Add change
      </Button>
    </Form>
  );
}

function Fields({ type, connection, noun, choices }: Omit<Props, "onAdd"> & { type: Sort }) {
  const scalable = workloadOptions(choices.workloads.filter(({ scales }) => scales));
  switch (type) {
    case "drainSeveral":
      return <NodeTicks nodes={choices.nodes} />;
    case "loseZone":
      return <Pick name="zone" label="Zone" options={choices.zones} none="No node has a zone label." />;
    case "requests":
      return <RequestFields connection={connection} workloads={choices.workloads} />;
    case "scale":
    case "fill":
      return (
        <>
          <Pick name="workload" label="Workload" options={scalable} none="There is no workload to scale." />
          {type === "scale" && (
            <Labelled label="Replicas">
              {(control) => <Input {...control} name="replicas" type="number" min={0} max={1_000_000} required />}
            </Labelled>
          )}
        </>
      );
  }
  const label = type === "add" || type === "addEnough" ? "Like" : noun === "node" ? "Node" : "Cluster";
  const help = type === "addEnough" ? "Finds the fewest such nodes that place the pending pods." : undefined;
  return (
    <>
      <Pick name="node" label={label} options={choices.nodes} help={help} />
      {type === "add" && <Text name="name" label="Name" initial={choices.unusedName} key={choices.unusedName} />}
      {type === "capacity" && (
        <>
          <Pick name="resource" label="Resource" options={choices.resources} />
          <Text name="amount" label="Allocatable" help="Such as 8, 500m or 32Gi." />
        </>
      )}
      {(type === "label" || type === "taint" || type === "untaint") && <Text name="key" label="Key" />}
      {type === "label" && <Text name="value" label="Value" help="Leave it empty to remove the label." optional />}
      {type === "taint" && (
        <>
          <Text name="value" label="Value" optional />
          <Pick name="effect" label="Effect" options={["NoSchedule", "NoExecute", "PreferNoSchedule"]} />
        </>
      )}
    </>
  );
}
