import { Graph, layout } from "@dagrejs/dagre";
import type { ComponentLink } from "../bindings";

export const NODE = { width: 168, height: 68 };

export interface Point {
  x: number;
  y: number;
}

/** Lays components out from left to right. Each link gets a route around the nodes in its way. */
export function arrange(names: string[], links: ComponentLink[]) {
  // By position, since the library keeps its nodes in a plain object and users choose the names.
  const id = (name: string) => `n${names.indexOf(name)}`;
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", ranksep: 48, nodesep: 24, edgesep: 14 });
  for (const name of names) graph.setNode(id(name), { ...NODE });
  for (const { from, to, carries } of links) graph.setEdge(id(from), id(to), {}, carries);
  layout(graph);
  const corner = (name: string): Point => {
    const { x, y } = graph.node(id(name));
    return { x: x - NODE.width / 2, y: y - NODE.height / 2 };
  };
  const route = ({ from, to, carries }: ComponentLink): Point[] => graph.edge(id(from), id(to), carries).points;
  const { width = 0, height = 0 } = graph.graph();
  return { corner, route, bounds: { x: 0, y: 0, width, height } };
}
