import "@xyflow/react/dist/base.css";
import { type Edge, type EdgeProps, Handle, Position } from "@xyflow/react";
import type { Health } from "../../bindings";
import type { Point, Size } from "./graph";
import styles from "./graph.module.css";

/** An arrow along a route that `arrange` found. */
export type Arrow = Edge<{ points: Point[]; dashed: boolean; health?: Health | undefined; marked?: boolean }>;

function RoutedArrow({ data }: EdgeProps<Arrow>) {
  const [before, end] = data?.points.slice(-2) ?? [];
  if (!data || !before || !end) return null;
  const degrees = (Math.atan2(end.y - before.y, end.x - before.x) * 180) / Math.PI;
  return (
    <g className={styles.arrow} data-dashed={data.dashed} data-health={data.health} data-marked={data.marked}>
      <polyline points={data.points.map(({ x, y }) => `${x},${y}`).join(" ")} />
      <path d="M0 0 L-8 -4 L-8 4 Z" transform={`translate(${end.x} ${end.y}) rotate(${degrees})`} />
    </g>
  );
}

export const ARROW_TYPES = { arrow: RoutedArrow };

/** The library draws an edge only between nodes that have these. */
export function Ends() {
  return (
    <>
      <Handle type="source" position={Position.Right} isConnectable={false} />
      <Handle type="target" position={Position.Left} isConnectable={false} />
    </>
  );
}

/** Tells the library a node's place and size, so that it need not measure the node first. */
export const placed = (position: Point, size: Size) => ({
  position,
  measured: size,
  ...size,
  handles: [
    { type: "source" as const, position: Position.Right, x: size.width, y: size.height / 2 },
    { type: "target" as const, position: Position.Left, x: 0, y: size.height / 2 },
  ],
});
