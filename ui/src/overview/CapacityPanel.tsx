import { type CSSProperties, useState } from "react";
import type { Gauge, NodeHeat, Overview } from "../bindings";
import {
  Bar,
  count,
  href,
  Loading,
  Notice,
  objectPlace,
  Panel,
  plural,
  Segmented,
  tablePlace,
  usePlace,
} from "../shared";
import styles from "./overview.module.css";

const RESOURCES = [
  { value: "cpu", label: "CPU" },
  { value: "memory", label: "Memory" },
] as const;
type Resource = (typeof RESOURCES)[number]["value"];

/** Up to this many nodes, each cell has room for its name. */
const NAMED_UP_TO = 36;

export function CapacityPanel({ overview: { capacity: known, stale } }: { overview: Overview }) {
  const [resource, setResource] = useState<Resource>("cpu");
  const connection = usePlace((place) => place.connection ?? "");
  if (!known) return null;
  if (known.state !== "known")
    return (
      <Panel title="Capacity">
        {known.state === "loading" ? (
          <Loading>{known.why}</Loading>
        ) : (
          <Notice>How full the nodes are is not known. {known.why}</Notice>
        )}
      </Panel>
    );

  const capacity = known.value;
  const zones = [...new Set(capacity.nodes.map((node) => node.zone))].sort();
  const allNodes = plural(capacity.nodeCount, "node");
  const named = capacity.nodes.length <= NAMED_UP_TO;
  return (
    <div className={styles.stacked}>
      <Panel title="Requested of allocatable" actions={stale && <span className="muted">As last seen</span>}>
        <div className={styles.gauges}>
          {RESOURCES.map(({ value, label }) => (
            <TotalGauge key={value} label={label} gauge={capacity[value]} />
          ))}
        </div>
      </Panel>
      <Panel
        title="Nodes"
        actions={<Segmented label="Colour nodes by" options={RESOURCES} value={resource} onChange={setResource} />}
      >
        {capacity.nodes.length < capacity.nodeCount && (
          <p className="muted">
            {count(capacity.nodes.length)} of <a href={href(tablePlace(connection, "Node"))}>{allNodes}</a>: the
            unhealthy ones, then the fullest.
          </p>
        )}
        {zones.map((zone) => (
          <div key={zone} className={styles.zone}>
            {zones.length > 1 && <small className="muted">{zone || "No zone"}</small>}
            <div className={styles.heat} data-named={named}>
              {capacity.nodes.map(
                (node) =>
                  node.zone === zone && <HeatCell key={node.key} node={node} resource={resource} named={named} />,
              )}
            </div>
          </div>
        ))}
      </Panel>
    </div>
  );
}

function TotalGauge({ label, gauge }: { label: string; gauge: Gauge }) {
  return (
    <div>
      <span className="muted">{label}</span>
      <strong>{gauge.percent}%</strong>
      <Bar percent={gauge.percent} health={gauge.health} />
      <small className="muted">{gauge.text}</small>
    </div>
  );
}

function HeatCell({ node, resource, named }: { node: NodeHeat; resource: Resource; named: boolean }) {
  const place = usePlace();
  const { percent, health } = node[resource];
  const unhealthy = node.health === "failing" || node.health === "warning";
  const state = unhealthy ? node.status : `${percent}% requested`;
  return (
    <a
      href={href(objectPlace(place.connection ?? "", { kind: "Node", key: node.key }, place))}
      title={`${node.name}: ${node.status}\nCPU ${node.cpu.text}\nMemory ${node.memory.text}\nPods ${node.pods}`}
      data-health={unhealthy ? node.health : health}
      data-unhealthy={unhealthy}
      aria-label={named ? undefined : `${node.name} ${state}`}
      style={{ "--share": Math.min(100, percent) } as CSSProperties}
    >
      {named && <span className="truncate">{node.name}</span>}
      {named && <small className="truncate">{state}</small>}
    </a>
  );
}
