import type { PartyNode, RouteLink } from "../bindings";
import type { Point } from "../shared/chart/graph";

export const NODE = { width: 208, height: 92 };

/** The centre of each node: on an ellipse, with the exchange inside if no route would have to pass behind it. */
export function arrange(nodes: Pick<PartyNode, "id" | "role">[], links: Pick<RouteLink, "from" | "to">[]) {
  const hub = nodes.find(
    ({ id, role }) => role === "exchange" && links.every(({ from, to }) => from === id || to === id),
  );
  const ring = nodes.filter((node) => node !== hub);
  const radius = Math.max(hub ? 320 : 210, ring.length * 70);
  const start = ring.length === 2 ? Math.PI : -Math.PI / 2;
  const centres = new Map<string, Point>(hub && [[hub.id, { x: 0, y: 0 }]]);
  ring.forEach(({ id }, position) => {
    const angle = start + (2 * Math.PI * position) / ring.length;
    centres.set(id, { x: radius * Math.cos(angle) * 1.15, y: radius * Math.sin(angle) * 0.6 });
  });
  return centres;
}

/** From the rim of one node to the rim of the other, moved aside so that the way back has a lane of its own. */
export function lane(from: Point, to: Point): [Point, Point] {
  const length = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const [dx, dy] = [(to.x - from.x) / length, (to.y - from.y) / length];
  const aside = { x: -dy * 13, y: dx * 13 };
  const toRim = (sign: number) => {
    const reach = (half: number, offset: number, step: number) =>
      (half + 5 - Math.sign(step) * offset) / Math.abs(step);
    return Math.min(reach(NODE.width / 2, aside.x, sign * dx), reach(NODE.height / 2, aside.y, sign * dy));
  };
  const end = ({ x, y }: Point, sign: number) => ({
    x: x + aside.x + sign * dx * toRim(sign),
    y: y + aside.y + sign * dy * toRim(sign),
  });
  return [end(from, 1), end(to, -1)];
}
