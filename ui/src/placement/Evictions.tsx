import { ArrowRight, ShieldAlert } from "lucide-react";
import { useState } from "react";
import type { Health, Preemption, Victim, VictimFate } from "../bindings";
import { Button, count, numbered, ObjectLink, plural, Status } from "../shared";
import styles from "./placement.module.css";

const AT_FIRST = 6;

const FATES: Record<VictimFate, [Health, string]> = {
  lost: ["failing", "Not recreated"],
  refused: ["failing", "Refused"],
  pending: ["failing", "Stays pending"],
  unknown: ["neutral", "Not known"],
  moves: ["working", "Restarts"],
  stops: ["neutral", "Stops"],
};

/** The pods that would be evicted to make room, the budgets that this violates, and where the pods go. */
export function Evictions({ preemption: { victims, unlisted, budgets } }: { preemption: Preemption }) {
  const [all, setAll] = useState(false);
  const shown = all ? victims : victims.slice(0, AT_FIRST);
  if (victims.length === 0) return null;
  return (
    <>
      <div>
        <h3 className={styles.caption}>Evicted to make room</h3>
        <ul className={styles.verdicts} aria-label="Evicted to make room">
          {numbered(shown).map(([key, victim]) => (
            <Eviction key={key} victim={victim} />
          ))}
        </ul>
        {shown.length < victims.length ? (
          <Button small variant="ghost" onClick={() => setAll(true)}>
            Show {plural(victims.length - shown.length, "more pod")}
          </Button>
        ) : (
          unlisted > 0 && <p className={styles.note}>{plural(unlisted, "more pod")} not listed.</p>
        )}
      </div>
      {budgets.length > 0 && (
        <div>
          <h3 className={styles.caption}>Disruption budgets violated</h3>
          <ul className={styles.verdicts} aria-label="Disruption budgets violated">
            {budgets.map(({ name, link, allowed, evicted }) => (
              <li key={link.key} className={styles.line} data-health="warning">
                <ShieldAlert />
                <span className="truncate" title={name}>
                  <ObjectLink link={link}>{name}</ObjectLink>
                </span>
                <span className={styles.figure}>
                  allows {count(allowed)}, loses {plural(evicted, "pod")}
                </span>
              </li>
            ))}
          </ul>
        </div>
      )}
    </>
  );
}

function Eviction({ victim }: { victim: Victim }) {
  const { namespace, name, link, priority, node, to, evictedBy, violates, fate, reason } = victim;
  const [health, word] = FATES[fate];
  return (
    <li>
      <div className={styles.victim}>
        <span className="truncate" title={`${namespace}/${name}`}>
          {link ? <ObjectLink link={link}>{name}</ObjectLink> : name} <span className="muted">{namespace}</span>
        </span>
        <Status health={health}>{word}</Status>
      </div>
      <p className={styles.route}>
        <span>{node}</span>
        {to && (
          <>
            <ArrowRight role="img" aria-label="to" aria-hidden={false} />
            <span>{to}</span>
          </>
        )}
        <span>· priority {count(priority)}</span>
        {violates.length > 0 && <span>· violates the budget {violates.join(", ")}</span>}
      </p>
      {evictedBy && <p className={styles.note}>Evicted in turn by the replacement of {evictedBy}.</p>}
      {reason && <p className={styles.note}>{reason}</p>}
    </li>
  );
}
