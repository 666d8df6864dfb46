import { CircleAlert, CircleHelp, Lock } from "lucide-react";
import type { Health, NodeWhatIf, PodFate, PodMove, WhatIfAnswer, WhatIfResult, WorkloadEffect } from "../bindings";
import { Message } from "../form";
import { count, EmptyState, Loading, Notice, numbered, ObjectLink, SimpleTable, Status } from "../shared";
import { Notes } from "./parts";
import styles from "./whatIf.module.css";

const FATES: Record<PodFate, [Health, string]> = {
  pending: ["failing", "Does not fit"],
  refused: ["failing", "Refused"],
  lost: ["failing", "Lost"],
  stuck: ["failing", "Not replaced"],
  held: ["warning", "Held"],
  stranded: ["warning", "Runs until replaced"],
  returns: ["warning", "Restarts on its node"],
  moves: ["working", "Moves"],
  starts: ["healthy", "Starts"],
  stops: ["neutral", "Stops"],
};

/** Why a what-if has no outcome. Nothing if it has one. `advice` follows a refusal. */
export function NoOutcome({ result, advice }: { result: WhatIfResult; advice?: string }) {
  if (result.type === "outcome") return null;
  if (result.type === "refused") {
    return (
      <Notice health="failing">
        <Message text={result.reason} />. {advice}
      </Notice>
    );
  }
  switch (result.availability) {
    case "loading":
      return <Loading>{result.reason}</Loading>;
    case "forbidden":
    case "partial":
      return <NotKnown icon={Lock} reason={result.reason} />;
    case "failed":
    case "stale":
      return <NotKnown icon={CircleAlert} reason={result.reason} />;
    default:
      return <NotKnown icon={CircleHelp} reason={result.reason} />;
  }
}

function NotKnown({ icon, reason }: { icon: typeof Lock; reason: string }) {
  return (
    <div role="status">
      <EmptyState icon={icon} title="The outcome is not known">
        {reason}
      </EmptyState>
    </div>
  );
}

interface OutcomeProps {
  outcome: NodeWhatIf;
  /** With it, pods and workloads link to their details. */
  connection?: string;
  /** It answers an earlier question, and the next answer is on its way. */
  outdated: boolean;
}

/** What a what-if comes to: the answers to its questions, its verdict, and the workloads and pods behind that. */
export function Outcome({ outcome, connection, outdated }: OutcomeProps) {
  const { headline, harm, health, answers, workloads, unlistedWorkloads, moves, unlistedMoves, notes } = outcome;
  return (
    <div className={styles.result} aria-busy={outdated}>
      {numbered(answers).map(([key, answer]) => (
        <Answer key={key} answer={answer} />
      ))}
      {(answers.length === 0 || moves.length > 0) && (
        <Notice health={health}>
          <strong>
            <Message text={headline} />
          </strong>
          {harm && <p>{harm}</p>}
        </Notice>
      )}
      <Notes notes={notes.filter(({ level }) => level !== "info")} />
      {workloads.length > 0 && (
        <SimpleTable
          label="Workloads"
          columns={["Workload", "Ready now", "At worst", "In the end", "Outcome"]}
          rows={workloads.map((workload) => workloadRow(workload, connection))}
        />
      )}
      <Unlisted rows={unlistedWorkloads} />
      {moves.length > 0 && (
        <SimpleTable
          label="Pods"
          columns={["Pod", "Outcome", "Node"]}
          rows={moves.map((move) => podRow(move, connection))}
        />
      )}
      <Unlisted rows={unlistedMoves} />
      <Notes notes={notes.filter(({ level }) => level === "info")} />
    </div>
  );
}

/** The number that a question asked for, with what decides it. */
export function Answer({ answer: { number, health, headline, details } }: { answer: WhatIfAnswer }) {
  return (
    <div className={styles.answer} data-health={health} role="status">
      <span aria-hidden>{count(number)}</span>
      <div>
        <strong>
          <Message text={headline} />
        </strong>
        {details.map((detail) => (
          <p key={detail} className={styles.remark}>
            {detail}
          </p>
        ))}
      </div>
    </div>
  );
}

const Unlisted = ({ rows }: { rows: number }) =>
  rows > 0 && <p className={styles.remark}>{count(rows)} more are not listed.</p>;

interface NamedProps {
  name: string;
  below: string;
  link: WorkloadEffect["link"];
  connection: string | undefined;
}

function Named({ name, below, link, connection }: NamedProps) {
  return (
    <div className={styles.named}>
      {link && connection ? (
        <ObjectLink connection={connection} link={link}>
          {name}
        </ObjectLink>
      ) : (
        name
      )}
      <p className={styles.remark}>{below}</p>
    </div>
  );
}

function workloadRow(workload: WorkloadEffect, connection: string | undefined) {
  const { name, namespace, kind, link, now, lowest, after, health, outcome, reason } = workload;
  return [
    <Named key="workload" name={name} below={`${kind} in ${namespace}`} link={link} connection={connection} />,
    count(now),
    count(lowest),
    count(after),
    <div key="outcome">
      <Status health={health}>{outcome}</Status>
      <p className={styles.remark}>{reason}</p>
    </div>,
  ];
}

function podRow({ namespace, name, key, fate, from, to, reason }: PodMove, connection: string | undefined) {
  const link = key === null ? null : { kind: "Pod", key };
  return [
    <Named key="pod" name={name} below={namespace} link={link} connection={connection} />,
    <Status key="fate" health={FATES[fate][0]}>
      {FATES[fate][1]}
    </Status>,
    <div key="where">
      {[...new Set([from, to])].filter(Boolean).join(" → ")}
      <p className={styles.remark}>{reason}</p>
    </div>,
  ];
}
