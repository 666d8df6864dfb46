import { Check, Lightbulb, Star, X } from "lucide-react";
import { Fragment, useState } from "react";
import type { NodeRanking, NodeVerdict } from "../bindings";
import { Button, count, numbered, ObjectLink, plural } from "../shared";
import styles from "./placement.module.css";

const AT_FIRST = 8;

const LOOKS = {
  best: { icon: Star, word: "Best", health: "healthy" },
  fits: { icon: Check, word: "Fits", health: "neutral" },
  refused: { icon: X, word: "No", health: "failing" },
} as const;

type RankingProps = {
  ranking: NodeRanking;
  /** A node that turns the pod down leads to its details, where it can be changed. */
  linked?: boolean;
  /** The preview evicts pods, and this is how things stand before that. */
  evicts?: boolean;
};
export function Ranking({ ranking, linked = false, evicts = false }: RankingProps) {
  const { subject, nodes, nodeCount, fittingCount, plugins } = ranking;
  const [all, setAll] = useState(false);
  if (nodeCount === 0) return null;
  const title = `${subject} fits ${count(fittingCount)} of ${plural(nodeCount, "node")}${evicts ? " without evictions" : ""}`;
  const fitting = nodes.filter(({ fit }) => fit !== "refused");
  const shown = all
    ? nodes
    : [...fitting.slice(0, AT_FIRST), ...nodes.slice(fitting.length, fitting.length + AT_FIRST)];
  return (
    <div>
      <h3 className={styles.caption}>{title}</h3>
      <ul className={styles.verdicts} aria-label={title}>
        {shown.map((node) => (
          <Verdict key={node.name} node={node} plugins={plugins} linked={linked && node.fit === "refused"} />
        ))}
      </ul>
      {shown.length < nodes.length ? (
        <Button small variant="ghost" onClick={() => setAll(true)}>
          Show {plural(nodes.length - shown.length, "more node")}
        </Button>
      ) : (
        nodes.length < nodeCount && (
          <p className={styles.note}>{plural(nodeCount - nodes.length, "more node")} not listed.</p>
        )
      )}
    </div>
  );
}

function Verdict({ node, plugins, linked }: { node: NodeVerdict; plugins: string[]; linked: boolean }) {
  const { icon: Icon, word, health } = LOOKS[node.fit];
  const line = (
    <>
      <Icon />
      <span className="truncate" title={node.name}>
        {linked ? <ObjectLink link={{ kind: "Node", key: node.name }}>{node.name}</ObjectLink> : node.name}{" "}
        <span className="muted">{node.zone}</span>
      </span>
      <span className={styles.figure}>
        {node.scores.length > 0 && <span className="muted">{node.total} · </span>}
        <span className={styles.word}>{word}</span>
      </span>
    </>
  );
  return (
    <li data-health={health}>
      {node.scores.length > 0 ? (
        <details>
          <summary className={styles.line}>{line}</summary>
          <dl className={styles.scores}>
            {plugins.map((plugin, position) => (
              <Fragment key={plugin}>
                <dt className="truncate">{plugin}</dt>
                <dd>{node.scores[position]}</dd>
              </Fragment>
            ))}
          </dl>
        </details>
      ) : (
        <div className={styles.line}>{line}</div>
      )}
      {numbered(node.reasons).map(([key, reason]) => (
        <p key={key} className={styles.reason}>
          {reason}
        </p>
      ))}
    </li>
  );
}

export function Remedies({ remedies }: { remedies: string[] }) {
  const [smallest, ...others] = remedies;
  return (
    smallest && (
      <div className={styles.remedies}>
        <Lightbulb />
        <div>
          <h3>Smallest change</h3>
          <p>{smallest}</p>
          {others.map((remedy) => (
            <p key={remedy} className="muted">
              {remedy}
            </p>
          ))}
        </div>
      </div>
    )
  );
}
