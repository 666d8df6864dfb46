import { type Node, type NodeProps, ReactFlow } from "@xyflow/react";
import clsx from "clsx";
import { type KeyboardEvent, useRef, useState } from "react";
import type { ApplicationMap, MapNode } from "../bindings";
import { Message } from "../form";
import { go, href, objectPlace, Status, usePlace } from "../shared";
import { ARROW_TYPES, type Arrow, Ends, placed } from "../shared/chart/FlowParts";
import { arrange } from "../shared/chart/flow";
import { AS_PICTURE } from "../shared/chart/graph";
import graphStyles from "../shared/chart/graph.module.css";
import styles from "./map.module.css";
import { step } from "./steps";
import { kindName, titleOf } from "./words";

type Card = Node<{ node: MapNode; isCurrent: boolean; onReach: () => void; onKeyDown: (event: KeyboardEvent) => void }>;

const NODE = { width: 176, height: 58 };
const GAP = { width: 56, height: 12 };
const MARGIN = 16;
const VIEWPORT = { x: MARGIN, y: MARGIN, zoom: 1 };

function ObjectCard({ data: { node, isCurrent, onReach, onKeyDown } }: NodeProps<Card>) {
  const place = usePlace();
  const { link } = node;
  const card = {
    className: clsx(graphStyles.node, styles.card),
    tabIndex: isCurrent ? 0 : -1,
    title: node.name,
    "data-node": node.id,
    "data-health": node.health,
    "data-absent": !link,
    "data-selected": link?.kind === node.kind && link.kind === place.object?.kind && link.key === place.object.key,
    onFocus: onReach,
    onMouseEnter: onReach,
    onKeyDown,
  };
  const content = (
    <>
      <Ends />
      <span className="muted truncate">{kindName(node.kind)}</span> <strong className="truncate">{node.name}</strong>{" "}
      <Status health={node.health}>{node.status}</Status>
    </>
  );
  return link ? (
    <a {...card} href={href(objectPlace(place.connection ?? "", link, place))}>
      {content}
    </a>
  ) : (
    <div {...card} role="note" aria-label={`${titleOf(node)} ${node.status}`}>
      {content}
    </div>
  );
}

const nodeTypes = { object: ObjectCard };

/** Lays the map out again only when its nodes or arrows change, and not with each change of health. */
function useLayout({ nodes, edges }: ApplicationMap) {
  const names = nodes.map(({ id }) => id);
  const shape = JSON.stringify([names, edges.map(({ from, to }) => [from, to])]);
  const kept = useRef<{ shape: string; layout: ReturnType<typeof arrange> }>(undefined);
  if (kept.current?.shape !== shape) kept.current = { shape, layout: arrange(names, edges, NODE, GAP) };
  return kept.current.layout;
}

/** One stop for Tab; the arrow keys move within it. It is drawn at full size, and scrolls like any page. */
export default function MapGraph({ map }: { map: ApplicationMap }) {
  const frame = useRef<HTMLElement>(null);
  const [reached, setReached] = useState<string>();
  const { corner, routes, bounds } = useLayout(map);
  const byId = new Map(map.nodes.map((node) => [node.id, node]));
  const current = byId.get(reached ?? "");
  const named = (id: string) => titleOf(byId.get(id) ?? { kind: "", name: id });

  const move = (from: string, event: KeyboardEvent) => {
    if (event.key === "Escape") go({ ...usePlace.getState(), object: undefined });
    if (!event.key.startsWith("Arrow") || event.altKey) return;
    event.preventDefault();
    const next = step(event.key, from, new Map(map.nodes.map(({ id }) => [id, corner(id)])), map.edges);
    const cards = [...(frame.current?.querySelectorAll<HTMLElement>("[data-node]") ?? [])];
    cards.find((card) => card.dataset.node === next)?.focus();
  };
  const nodes: Card[] = map.nodes.map((node) => ({
    id: node.id,
    type: "object",
    data: {
      node,
      isCurrent: node === (current ?? map.nodes[0]),
      onReach: () => setReached(node.id),
      onKeyDown: (event) => move(node.id, event),
    },
    ...placed(corner(node.id), NODE),
  }));
  const edges: Arrow[] = map.edges.map(({ from, to, broken, label }, position) => ({
    id: `${position}`,
    type: "arrow",
    source: from,
    target: to,
    ariaLabel: `${named(from)} to ${named(to)}: ${label}`,
    data: {
      points: routes[position] ?? [],
      dashed: broken,
      health: broken ? "failing" : undefined,
      marked: from === reached || to === reached,
    },
  }));
  const sources = map.edges.filter(({ to }) => to === reached).map(({ from, label }) => `${named(from)} (${label})`);
  const size = { width: bounds.width + 2 * MARGIN, height: bounds.height + 2 * MARGIN };
  return (
    <>
      <section ref={frame} className={styles.frame} aria-label="Map">
        <div className={clsx(graphStyles.graph, styles.canvas)} style={size}>
          <ReactFlow
            {...{ nodes, edges, nodeTypes }}
            {...AS_PICTURE}
            edgeTypes={ARROW_TYPES}
            defaultViewport={VIEWPORT}
            panOnDrag={false}
            zoomOnPinch={false}
            zoomOnDoubleClick={false}
            panActivationKeyCode={null}
            zoomActivationKeyCode={null}
          />
        </div>
      </section>
      <p className={styles.caption} role="status">
        {current ? (
          <>
            <strong>{titleOf(current)}.</strong> <Message text={current.why} />
            {sources.length > 0 && ` From ${sources.join(", ")}.`}
          </>
        ) : (
          "The arrow keys move along the map, and Enter opens an object."
        )}
      </p>
    </>
  );
}
