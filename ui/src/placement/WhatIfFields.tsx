import { Fragment, useState } from "react";
import { commands, type Link, type WorkloadChoice } from "../bindings";
import { Checkbox, count, FailureNotice, Input, Labelled, SearchInput, Select, useQuery } from "../shared";
import styles from "./whatIf.module.css";

const LISTED_NODES = 50;

/** Workloads as the options of a {@link Pick}. */
export const workloadOptions = (workloads: WorkloadChoice[]) =>
  workloads.map(({ link, label }) => [`${link.kind} ${link.key}`, label] as const);

/** The workload that an option stands for. A key may hold spaces, and a kind does not. */
export function workloadOf(option: string): Link {
  const [kind = "", ...key] = option.split(" ");
  return { kind, key: key.join(" ") };
}

interface PickProps {
  name: string;
  label: string;
  options: (string | readonly [string, string])[];
  help?: string | undefined;
  /** Said when there are no options. */
  none?: string;
  onChange?: (value: string) => void;
}

/** A required choice. */
export function Pick({ name, label, options, help, none, onChange }: PickProps) {
  const pairs = options.map((option) => (typeof option === "string" ? [option, option] : option));
  return (
    <Labelled label={label} help={options.length === 0 ? none : help}>
      {(control) => (
        <Select {...control} name={name} required onChange={(event) => onChange?.(event.target.value)}>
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

/** A line of text. */
export function Text({ name, label, help, initial, optional }: TextProps) {
  return (
    <Labelled label={label} help={help}>
      {(control) => <Input {...control} name={name} defaultValue={initial} required={!optional} />}
    </Labelled>
  );
}

/** Any number of nodes, as the form's field `nodes`. Those that a search hides stay ticked. */
export function NodeTicks({ nodes }: { nodes: string[] }) {
  const [search, setSearch] = useState("");
  const [ticked, setTicked] = useState<string[]>([]);
  const found = nodes.filter((node) => node.includes(search.trim()));
  return (
    <fieldset className={styles.ticks}>
      <legend>Nodes</legend>
      {nodes.length > 8 && (
        <SearchInput aria-label="Find nodes" value={search} onChange={(event) => setSearch(event.target.value)} />
      )}
      <div>
        {found.slice(0, LISTED_NODES).map((node) => (
          <Checkbox
            key={node}
            checked={ticked.includes(node)}
            required={ticked.length === 0}
            onChange={(on) => setTicked(on ? [...ticked, node] : ticked.filter((own) => own !== node))}
          >
            {node}
          </Checkbox>
        ))}
      </div>
      {found.length === 0 && <p className={styles.remark}>No node has that in its name.</p>}
      {found.length > LISTED_NODES && (
        <p className={styles.remark}>Search to find the other {count(found.length - LISTED_NODES)}.</p>
      )}
      {ticked.map((node) => (
        <input key={node} type="hidden" name="nodes" value={node} />
      ))}
    </fieldset>
  );
}

/** A workload, one of its containers, and that container's requests, which start as they are now. */
export function RequestFields({ connection, workloads }: { connection: string; workloads: WorkloadChoice[] }) {
  const options = workloadOptions(workloads);
  const [picked, setPicked] = useState<string>();
  const [name, setName] = useState<string>();
  const option = (options.find(([value]) => value === picked) ?? options[0])?.[0];
  const reference = option === undefined ? undefined : { connection, ...workloadOf(option) };
  const { value, failure, pending } = useQuery(commands.containerRequests, reference ? [reference] : null);
  const containers = (!pending && value) || [];
  const container = containers.find((own) => own.container === name) ?? containers[0];
  const pickWorkload = (next: string) => {
    setPicked(next);
    setName(undefined);
  };
  return (
    <>
      <Pick name="workload" label="Workload" options={options} none="There is no workload." onChange={pickWorkload} />
      <FailureNotice failure={failure} />
      {container && (
        <Fragment key={option}>
          <Pick
            name="container"
            label="Container"
            options={containers.map((own) => own.container)}
            onChange={setName}
          />
          <div className={styles.pair} key={container.container}>
            <Text name="cpu" label="CPU" help="Such as 250m." initial={container.cpu} optional />
            <Text name="memory" label="Memory" help="Such as 512Mi." initial={container.memory} optional />
          </div>
        </Fragment>
      )}
    </>
  );
}
