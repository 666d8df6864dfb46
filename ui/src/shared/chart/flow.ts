import { Graph, layout } from "@dagrejs/dagre";
import type { Point, Size } from "./graph";

/** Lays nodes of one size out from left to right. Each link gets a route around the nodes in its way. */
export function arrange(names: string[], links: { from: string; to: string }[], size: Size, gap: Size) {
  // By position, since the library keeps its nodes in a plain object and users choose the names.
  const id = (name: string) => `n${names.indexOf(name)}`;
  const graph = new Graph({ multigraph: true });
  graph.setGraph({ rankdir: "LR", ranksep: gap.width, nodesep: gap.height, edgesep: 14 });
  for (const name of names) graph.setNode(id(name), { ...size });
  for (const [position, { from, to }] of links.entries()) graph.setEdge(id(from), id(to), {}, `e${position}`);
  layout(graph);
  const corner = (name: string): Point => {
    const { x, y } = graph.node(id(name));
    return { x: x - size.width / 2, y: y - size.height / 2 };
  };
  const routes = links.map(({ from, to }, position): Point[] => graph.edge(id(from), id(to), `e${position}`).points);
  const { width = 0, height = 0 } = graph.graph();
  return { corner, routes, bounds: { x: 0, y: 0, width, height } };
}
