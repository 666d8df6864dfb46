import "@xyflow/react/dist/base.css";
import {
  Background,
  type Edge,
  EdgeLabelRenderer,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
  ReactFlow,
  useReactFlow,
  useViewportStore,
} from "@xyflow/react";
import clsx from "clsx";
import { Building2, CircleHelp, FileWarning, IdCard, Waypoints } from "lucide-react";
import { useEffect } from "react";
import type { FederationGraph, LinkState, PartyNode } from "../bindings";
import { CellValue, Chip } from "../shared";
import { AS_PICTURE, type Point } from "../shared/chart/graph";
import graphStyles from "../shared/chart/graph.module.css";
import styles from "./fate.module.css";
import { arrange, lane, NODE } from "./layout";
import { foreignNote, LINK_STATES, nodeTitle } from "./words";

type Party = Node<{ party: PartyNode }>;
type Route = Edge<{ state: LinkState; ends: [Point, Point]; labelAt: Point | undefined }>;

const ICONS = { party: Building2, exchange: Waypoints, peer: IdCard, unknown: CircleHelp, broken: FileWarning };
const ORIGIN = { x: 0, y: 0 };

function PartyCard({ data: { party } }: NodeProps<Party>) {
  const Icon = ICONS[party.role];
  const note = foreignNote(party);
  return (
    <div className={clsx(graphStyles.node, styles.party)} data-absent={Boolean(note)}>
      <Handle type="source" position={Position.Top} isConnectable={false} />
      <Handle type="target" position={Position.Top} isConnectable={false} />
      <div className={styles.nodeTitle}>
        <Icon />
        <strong>{nodeTitle(party)}</strong>
        {note ? <Chip>Unverified</Chip> : <span className="muted truncate">{party.name}</span>}
      </div>
      <code className="truncate">{party.address ?? "Address not known"}</code>
      <div className={styles.nodeFoot}>
        <span className="muted truncate">{[party.engine, party.version].filter(Boolean).join(" · ") || note}</span>
        {party.modules && <CellValue cell={party.modules} />}
      </div>
    </div>
  );
}

function RouteArrow({ data }: EdgeProps<Route>) {
  if (!data) return null;
  const [from, to] = data.ends;
  const [health, word] = LINK_STATES[data.state];
  const degrees = (Math.atan2(to.y - from.y, to.x - from.x) * 180) / Math.PI;
  return (
    <g className={styles.arrow} data-health={health} data-state={data.state}>
      <line x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
      <path d="M1 0 L-9 -5 L-9 5 Z" transform={`translate(${to.x} ${to.y}) rotate(${degrees})`} />
      {data.labelAt && (
        <EdgeLabelRenderer>
          <span
            className={styles.arrowLabel}
            data-health={health}
            style={{ left: data.labelAt.x, top: data.labelAt.y }}
          >
            {word}
          </span>
        </EdgeLabelRenderer>
      )}
    </g>
  );
}

/** Keeps every party in sight as the window or the federation changes size. */
function Fit({ count }: { count: number }) {
  const { fitView } = useReactFlow();
  const size = useViewportStore(({ width, height }) => width * height);
  useEffect(() => {
    if (size > 0 && count > 0) fitView({ maxZoom: 1, padding: "20px" });
  }, [fitView, size, count]);
  return null;
}

const nodeTypes = { party: PartyCard };
const edgeTypes = { route: RouteArrow };

/** A picture only: the lists beside it say the same, and take the keyboard. */
export default function Graph({ graph }: { graph: FederationGraph }) {
  const centres = arrange(graph.nodes, graph.links);
  const centre = (id: string) => centres.get(id) ?? ORIGIN;
  const handles = (["source", "target"] as const).map((type) => ({ type, position: Position.Top, ...ORIGIN }));
  const nodes: Party[] = graph.nodes.map((party) => ({
    id: party.id,
    type: "party",
    data: { party },
    position: { x: centre(party.id).x - NODE.width / 2, y: centre(party.id).y - NODE.height / 2 },
    measured: NODE,
    handles,
    ...NODE,
  }));
  const middle = ([from, to]: [Point, Point]) => ({ x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 });
  // Two directions in one state share a label, since two would overlap.
  const labelAt = (from: string, to: string, state: LinkState) => {
    if (state === "matching" || state === "unverified") return undefined;
    const isShared = graph.links.some((back) => back.from === to && back.to === from && back.state === state);
    if (!isShared) return middle(lane(centre(from), centre(to)));
    return from < to ? middle([centre(from), centre(to)]) : undefined;
  };
  const edges: Route[] = graph.links.map(({ from, to, state }) => ({
    id: `${from} to ${to}`,
    type: "route",
    source: from,
    target: to,
    data: { state, ends: lane(centre(from), centre(to)), labelAt: labelAt(from, to, state) },
  }));
  const summary = Object.entries(LINK_STATES).flatMap(([state, [, word]]) => {
    const count = graph.links.filter((link) => link.state === state).length;
    return count > 0 ? [`${count} ${word.toLowerCase()}`] : [];
  });
  return (
    <div className={graphStyles.graph} role="img" aria-label={`Routes: ${summary.join(", ") || "none"}`}>
      <ReactFlow {...{ nodes, edges, nodeTypes, edgeTypes }} {...AS_PICTURE}>
        <Background color="var(--border-strong)" gap={18} />
        <Fit count={nodes.length} />
      </ReactFlow>
    </div>
  );
}
