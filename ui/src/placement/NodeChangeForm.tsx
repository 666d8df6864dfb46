import { Plus } from "lucide-react";
import { type FormEvent, useState } from "react";
import type { Effect, NodeChange, NodeWhatIfView } from "../bindings";
import { Button, Form, Input, Labelled, Select } from "../shared";
import styles from "./whatIf.module.css";

const SORTS: Record<NodeChange["type"], string> = {
  drain: "Drain a node",
  cordon: "Cordon a node",
  uncordon: "Uncordon a node",
  remove: "Remove a node",
  add: "Add a node",
  capacity: "Change a node's capacity",
  label: "Change a node's label",
  taint: "Taint a node",
  untaint: "Remove a taint",
  scale: "Change replicas",
};

export function describeChange(change: NodeChange): string {
  switch (change.type) {
    case "add":
      return `Add ${change.node}, like ${change.like}`;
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
      return `Scale ${change.key} to ${change.replicas}`;
    default:
      return SORTS[change.type].replace("a node", change.node);
  }
}

function read(type: NodeChange["type"], form: FormData): NodeChange {
  const field = (name: string) => String(form.get(name) ?? "").trim();
  const [node, key, value] = [field("node"), field("key"), field("value")];
  switch (type) {
    case "add":
      return { type, node: field("name"), like: node };
    case "capacity":
      return { type, node, resource: field("resource"), amount: field("amount") };
    case "label":
      return { type, node, key, value: value || null };
    case "taint":
      return { type, node, taint: { key, value, effect: field("effect") as Effect } };
    case "untaint":
      return { type, node, key };
    case "scale": {
      const [kind = "", workload = ""] = field("workload").split(" ");
      return { type, kind, key: workload, replicas: Number(field("replicas")) };
    }
    default:
      return { type, node };
  }
}

interface Props {
  /** The same changes can be supposed of a fleet's clusters. */
  noun?: "node" | "cluster";
  view: Pick<NodeWhatIfView, "nodes" | "unusedName" | "resources" | "workloads">;
  onAdd: (change: NodeChange) => void;
}

export function NodeChangeForm({ noun = "node", view, onAdd }: Props) {
  const [type, setType] = useState<NodeChange["type"]>("drain");
  const submit = (event: FormEvent<HTMLFormElement>) => {
    event.preventDefault();
    onAdd(read(type, new FormData(event.currentTarget)));
  };
  const workloads = view.workloads.map(({ link, label }) => [`${link.kind} ${link.key}`, label] as const);
  return (
    <Form className={styles.form} onSubmit={submit}>
      <Labelled label="Change">
        {(control) => (
          <Select {...control} value={type} onChange={(event) => setType(event.target.value as NodeChange["type"])}>
            {Object.entries(SORTS).map(([value, label]) => (
              <option key={value} value={value}>
                {label.replace("node", noun)}
              </option>
            ))}
          </Select>
        )}
      </Labelled>
      {type === "scale" ? (
        <>
          <Pick name="workload" label="Workload" options={workloads} />
          <Labelled label="Replicas">
            {(control) => <Input {...control} name="replicas" type="number" min={0} max={1_000_000} required />}
          </Labelled>
        </>
      ) : (
        <Pick name="node" label={type === "add" ? "Like" : noun === "node" ? "Node" : "Cluster"} options={view.nodes} />
      )}
      {type === "add" && <Text name="name" label="Name" initial={view.unusedName} key={view.unusedName} />}
      {type === "capacity" && (
        <>
          <Pick name="resource" label="Resource" options={view.resources} />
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
      <Button type="submit" variant="primary" icon={Plus}>
        Add change
      </Button>
    </Form>
  );
}

function Pick({
  name,
  label,
  options,
}: {
  name: string;
  label: string;
  options: (string | readonly [string, string])[];
}) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Labelled label={label}>
      {(control) => (
        <Select {...control} name={name} required>
          {pairs.map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </Select>
      )}
    </Labelled>
  );
}

interface TextProps {
  name: string;
  label: string;
  help?: string;
  initial?: string;
  optional?: boolean;
}

function Text({ name, label, help, initial, optional }: TextProps) {
  return (
    <Labelled label={label} help={help}>
      {(control) => <Input {...control} name={name} defaultValue={initial} required={!optional} />}
    </Labelled>
  );
}
