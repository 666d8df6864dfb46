import { Table2 } from "lucide-react";
import { type AbilityScope, commands, type RoleSubject } from "../bindings";
import { Notes } from "../change";
import {
  CellValue,
  can,
  count,
  LinkButton,
  numbered,
  type ObjectContext,
  Row,
  Section,
  SimpleTable,
  Stack,
  useLive,
} from "../shared";
import styles from "./access.module.css";
import { Answered, Risks } from "./parts";
import { accountPlace, CLUSTER_ROLE, ROLE } from "./places";

const MOST_LINES = 6;

/** What a service account can do, in short. */
export function AccountPanel({ connection, kind, namespace, name }: ObjectContext) {
  const subject: RoleSubject = { kind: "serviceAccount", namespace, name };
  const isAccount = kind.info.id === "ServiceAccount";
  const answer = useLive(commands.watchAbilities, isAccount ? [connection.id, subject, ""] : null);
  if (!isAccount) return null;
  const table = (
    <LinkButton small icon={Table2} to={accountPlace(connection.id, subject)}>
      Show every permission
    </LinkButton>
  );
  return (
    <Section title="What it can do" actions={table}>
      <Answered answer={answer}>
        {({ scopes, defaults, complete, notes }) => (
          <>
            <Notes notes={notes} connection={undefined} />
            {scopes.length === 0 && complete && (
              <p className="muted">No binding gives it anything{defaults && " beyond the defaults"}.</p>
            )}
            {scopes.map((scope) => (
              <Summary key={scope.namespace} scope={scope} />
            ))}
          </>
        )}
      </Answered>
    </Section>
  );
}

function Summary({ scope: { namespace, risks, summary, bindings } }: { scope: AbilityScope }) {
  const title = namespace ? `In ${namespace}` : "Across the cluster";

  return (
    <Stack gap={2} className={styles.summary}>
      <h3>{title}</h3>
      <Risks risks={risks} />
      <SimpleTable label={title} columns={["Verbs", "Resources"]} rows={summary.slice(0, MOST_LINES)} />
      {summary.length > MOST_LINES && <p className="muted">And {summary.length - MOST_LINES} more lines.</p>}
      <Row gap={2}>
        <span className="muted">Granted by</span>
        {numbered(bindings).map(([key, binding]) => (
          <CellValue key={key} cell={binding} />
        ))}
      </Row>
    </Stack>
  );
}

/** Who holds a role. */
export function RolePanel({ connection, kind, namespace, name }: ObjectContext) {
  const isRole = kind.info.id === ROLE || kind.info.id === CLUSTER_ROLE;
  const answer = useLive(commands.watchRoleHolders, isRole ? [connection.id, namespace, name] : null);
  if (!isRole) return null;
  const nobody = can(connection, "live") ? "Nobody holds it." : "No binding in this folder gives it to anyone.";
  const { parts = [], risks = [] } = answer.value ?? {};
  return (
    <>
      <Section title="Bound subjects">
        <Answered answer={answer}>
          {({ grants, notes }) => (
            <>
              <Notes notes={notes} connection={undefined} />
              {grants.subjects === 0 && notes.length === 0 && <p className="muted">{nobody}</p>}
              <ul className={styles.holders}>
                {numbered(grants.shown).map(([key, grant]) => (
                  <li key={key}>
                    <CellValue cell={grant.who} />
                    <div className="muted">
                      {grant.namespace ? `In ${grant.namespace}` : "Across the cluster"}, by{" "}
                      <CellValue cell={grant.binding} />
                      {grant.source && (
                        <>
                          , as a part of <CellValue cell={grant.role} />
                        </>
                      )}
                    </div>
                  </li>
                ))}
              </ul>
              {grants.more > 0 && <p className="muted">And {count(grants.more)} more.</p>}
            </>
          )}
        </Answered>
      </Section>
      {risks.length > 0 && (
        <Section title="Privilege escalation risks">
          <Risks risks={risks} />
        </Section>
      )}
      {parts.length > 0 && (
        <Section title="Aggregated from">
          <ul>
            {numbered(parts).map(([key, part]) => (
              <li key={key}>
                <CellValue cell={part} />
              </li>
            ))}
          </ul>
        </Section>
      )}
    </>
  );
}
