import {
  Background,
  type Node,
  type NodeProps,
  ReactFlow,
  type Rect,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import clsx from "clsx";
import { useEffect } from "react";
import type { ComponentReport, JobReport } from "../bindings";
import { Status } from "../shared";
import { ARROW_TYPES, type Arrow, Ends, placed } from "../shared/chart/FlowParts";
import { arrange } from "../shared/chart/flow";
import { AS_PICTURE } from "../shared/chart/graph";
import graphStyles from "../shared/chart/graph.module.css";
import styles from "./fateflow.module.css";

type Component = Node<{ component: ComponentReport; isSelected: boolean }>;

const NODE = { width: 168, height: 68 };
const GAP = { width: 48, height: 24 };
const MARGIN = 16;
/** Any smaller, and the words cannot be read. A longer job is panned instead. */
const SMALLEST_FIT = 0.6;

function ComponentCard({ data: { component, isSelected } }: NodeProps<Component>) {
  return (
    <div className={clsx(graphStyles.node, styles.component)} data-health={component.health} data-selected={isSelected}>
      <Ends />
      <strong className="truncate" title={component.name}>
        {component.name}
      </strong>
      <span className="muted truncate">{component.module}</span>
      <Status health={component.health}>{component.status}</Status>
    </div>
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
interface Props {
  job: JobReport;
  selected: string | undefined;
  onSelect: (component: string) => void;
}

/** A picture, with a short cut for the pointer: the list of tasks says the same, and takes the keyboard. */
export default function JobGraph({ job: { components, links }, selected, onSelect }: Props) {
  const names = components.map(({ name }) => name);
  const { corner, routes, bounds } = arrange(names, links, NODE, GAP);
  const nodes: Component[] = components.map((component) => ({
    id: component.name,
    type: "component",
    data: { component, isSelected: component.name === selected },
    ...placed(corner(component.name), NODE),
  }));
  const edges: Arrow[] = links.map((link, position) => ({
    id: JSON.stringify(link),
    type: "arrow",
    source: link.from,
    target: link.to,
    data: { points: routes[position] ?? [], dashed: link.carries !== "data" },
  }));
  const summary = components.map(({ name, status }) => `${name} ${status.toLowerCase()}`).join(", ");
  const height = Math.min(Math.max(bounds.height, NODE.height) + 3 * MARGIN, 340);
  return (
    <div className={graphStyles.graph} style={{ height }} role="img" aria-label={`Components: ${summary}`}>
      <ReactFlow
        {...{ nodes, edges, nodeTypes }}
        edgeTypes={ARROW_TYPES}
        onNodeClick={(_, { id }) => onSelect(id)}
        {...AS_PICTURE}
      >
        <Background color="var(--border-strong)" gap={18} />
        <Fit {...bounds} />
      </ReactFlow>
    </div>
  );
}
