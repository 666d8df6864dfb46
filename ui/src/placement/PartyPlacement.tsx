import { commands, type PartyPlacement, type Totals } from "../bindings";
import type { EditorPanelProps } from "../editor";
import { Message } from "../form";
import { CellValue, FailureNotice, Notice, numbered, plural, Section, SimpleTable, Spinner, useLive } from "../shared";
import { FoldedWorkload, usePausedRevision } from "./panels";
import { Notes } from "./parts";
import styles from "./placement.module.css";

export function DraftParties({ draft, revision }: EditorPanelProps) {
  const { value = [], failure, pending } = useLive(commands.watchPartyPlacement, [draft, usePausedRevision(revision)]);
  if (!failure && value.length === 0) return null;
  return (
    <Section title="Where it would run" actions={pending && <Spinner />}>
      <FailureNotice failure={failure} />
      {numbered(value).map(([key, party]) => (
        <div key={key} className={styles.preview}>
          <Notice health={party.health}>
            {value.length > 1 && `${party.name}: `}
            <strong>{party.headline}</strong>
          </Notice>
          <Needs party={party} />
          <Notes notes={party.notes} />
          <Parts party={party} />
        </div>
      ))}
    </Section>
  );
}

export function FoldedParty({ party }: { party: PartyPlacement }) {
  return (
    <details className={styles.more}>
      <summary>
        <span className={styles.outcome} data-health={party.health}>
          {party.name}: <Message text={party.headline} />
        </span>
        Where and why
      </summary>
      <div className={styles.preview}>
        <Needs party={party} />
        <Parts party={party} />
      </div>
    </details>
  );
}

function Needs({ party: { name, totals, quota, volumes } }: { party: PartyPlacement }) {
  return (
    totals && (
      <>
        <Amounts name={name} totals={totals} />
        <dl className={styles.checks}>
          <dt>Quota</dt>
          <dd>
            <CellValue cell={quota} />
          </dd>
          <dt>Volumes</dt>
          <dd>
            <CellValue cell={volumes} />
          </dd>
        </dl>
      </>
    )
  );
}

function Amounts({ name, totals }: { name: string; totals: Totals }) {
  const { cpu, memory, disk, others, pods, withoutRequests } = totals;
  return (
    <section aria-label={`Totals of ${name}`}>
      <dl className={styles.totals}>
        {Object.entries({ CPU: cpu, Memory: memory, Disk: disk ?? "None" }).map(([label, amount]) => (
          <div key={label}>
            <dt>{label}</dt>
            <dd>{amount}</dd>
          </div>
        ))}
      </dl>
      <p className={styles.note}>
        Requested by {plural(pods, "pod")}
        {withoutRequests > 0 && `, ${withoutRequests} of them with no requests`}.
        {others.length > 0 && ` Also ${others.join(", ")}.`}
      </p>
    </section>
  );
}

function Parts({ party: { name, workloads, claims } }: { party: PartyPlacement }) {
  const placed = workloads.filter(({ first, refused }) => first.nodeCount > 0 || refused > 0);
  return (
    <>
      {placed.length > 0 && (
        <div>
          {numbered(placed).map(([key, preview]) => {
            const nodes = preview.byNode.filter(({ previewed }) => previewed > 0).map(({ name }) => name);
            return (
              <FoldedWorkload key={key} preview={preview} label={preview.name}>
                {nodes.length > 0 ? `on ${nodes.join(", ")}` : "Why"}
              </FoldedWorkload>
            );
          })}
        </div>
      )}
      {claims.length > 0 && (
        <SimpleTable
          label={`Claims of ${name}`}
          columns={["Claim", "Size", "Volume"]}
          rows={claims.map((claim) => [claim.name, claim.size, <CellValue key="volume" cell={claim.volume} />])}
        />
      )}
    </>
  );
}
