import "@xyflow/react/dist/base.css";
import {
  Background,
  type Edge,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  type Rect,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import { useEffect } from "react";
import type { Carries, ComponentReport, JobReport } from "../bindings";
import { Status } from "../shared";
import { AS_PICTURE } from "../shared/chart/graph";
import styles from "./fateflow.module.css";
import { arrange, NODE, type Point } from "./layout";

type Component = Node<{ component: ComponentReport; isSelected: boolean }>;
type Link = Edge<{ carries: Carries; points: Point[] }>;

const MARGIN = 16;
/** Any smaller, and the words cannot be read. A longer job is panned instead. */
const SMALLEST_FIT = 0.6;

function ComponentCard({ data: { component, isSelected } }: NodeProps<Component>) {
  return (
    <div className={styles.node} data-health={component.health} data-selected={isSelected}>
      <Handle type="source" position={Position.Right} isConnectable={false} />
      <Handle type="target" position={Position.Left} isConnectable={false} />
      <strong className="truncate" title={component.name}>
        {component.name}
      </strong>
      <span className="muted truncate">{component.module}</span>
      <Status health={component.health}>{component.status}</Status>
    </div>
  );
}

function LinkArrow({ data }: EdgeProps<Link>) {
  const [before, end] = data?.points.slice(-2) ?? [];
  if (!data || !before || !end) return null;
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return (
    <g className={styles.link} data-carries={data.carries}>
      <polyline points={data.points.map(({ x, y }) => `${x},${y}`).join(" ")} />
      <path d="M0 0 L-8 -4 L-8 4 Z" transform={`translate(${end.x} ${end.y}) rotate(${degrees})`} />
    </g>
  );
}

/** Keeps the graph in sight as the window changes size. */
function Fit({ width, height }: Rect) {
  const { setViewport } = useReactFlow();
  const across = useViewportStore((frame) => frame.width);
  const down = useViewportStore((frame) => frame.height);
  useEffect(() => {
    if (!(across > 0 && width > 0)) return;
    const zoom = Math.max(SMALLEST_FIT, Math.min(1, (across - 2 * MARGIN) / width, (down - 2 * MARGIN) / height));
    setViewport({ zoom, x: Math.max(MARGIN, (across - width * zoom) / 2), y: (down - height * zoom) / 2 });
  }, [setViewport, across, down, width, height]);
  return null;
}

const nodeTypes = { component: ComponentCard };
const edgeTypes = { link: LinkArrow };
const handles = [
  { type: "source" as const, position: Position.Right, x: NODE.width, y: NODE.height / 2 },
  { type: "target" as const, position: Position.Left, x: 0, y: NODE.height / 2 },
];

interface Props {
  job: JobReport;
  selected: string | undefined;
  onSelect: (component: string) => void;
}

/** A picture, with a short cut for the pointer: the list of tasks says the same, and takes the keyboard. */
export default function JobGraph({ job: { components, links }, selected, onSelect }: Props) {
  const names = components.map(({ name }) => name);
  const { corner, route, bounds } = arrange(names, links);
  const nodes: Component[] = components.map((component) => ({
    id: component.name,
    type: "component",
    data: { component, isSelected: component.name === selected },
    position: corner(component.name),
    measured: NODE,
    handles,
    ...NODE,
  }));
  const edges: Link[] = links.map((link) => ({
    id: JSON.stringify(link),
    type: "link",
    source: link.from,
    target: link.to,
    data: { carries: link.carries, points: route(link) },
  }));
  const summary = components.map(({ name, status }) => `${name} ${status.toLowerCase()}`).join(", ");
  const height = Math.min(Math.max(bounds.height, NODE.height) + 3 * MARGIN, 340);
  return (
    <div className={styles.graph} style={{ height }} role="img" aria-label={`Components: ${summary}`}>
      <ReactFlow {...{ nodes, edges, nodeTypes, edgeTypes }} onNodeClick={(_, { id }) => onSelect(id)} {...AS_PICTURE}>
        <Background color="var(--border-strong)" gap={18} />
        <Fit {...bounds} />
      </ReactFlow>
    </div>
  );
}
