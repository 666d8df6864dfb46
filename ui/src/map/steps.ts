import type { MapEdge } from "../bindings";
import type { Point } from "../shared/chart/graph";

/** The node that an arrow key leads to: left and right along an arrow, up and down within the column. */
export function step(key: string, from: string, corners: Map<string, Point>, edges: Pick<MapEdge, "from" | "to">[]) {
  const at = (id: string) => corners.get(id) ?? { x: 0, y: 0 };
  const below = (id: string) => at(id).y - at(from).y;
  const column = [...corners.keys()].filter((id) => at(id).x === at(from).x);
  const candidates: Record<string, string[]> = {
    ArrowRight: edges.filter((edge) => edge.from === from).map((edge) => edge.to),
    ArrowLeft: edges.filter((edge) => edge.to === from).map((edge) => edge.from),
    ArrowDown: column.filter((id) => below(id) > 0),
    ArrowUp: column.filter((id) => below(id) < 0),
  };
  const distance = (id: string) => Math.hypot(at(id).x - at(from).x, below(id));
  return candidates[key]?.toSorted((one, other) => distance(one) - distance(other))[0];
}
