import { CircleHelp, ShieldCheck, ShieldOff } from "lucide-react";
import { type Abilities, commands, type RoleSubject } from "../bindings";
import { Notes } from "../change";
import { EmptyState, Labelled, type PageProps, Panel, Select, useLive } from "../shared";
import { AbilityTable } from "./AbilityTable";
import styles from "./access.module.css";
import { Answered, Field, Limits, NamespaceField, Risks } from "./parts";
import { accountText, usePlaceForm } from "./places";

const TYPES = { serviceAccount: "Service account", user: "User", group: "Group" };

/** Undefined until the text is a whole name. */
function subjectOf(type: string, account: string): RoleSubject | undefined {
  const text = account.trim();
  if (type === "user" || type === "group") return text ? { kind: type, name: text } : undefined;
  const [namespace, name] = text.split("/");
  return namespace && name ? { kind: "serviceAccount", namespace, name } : undefined;
}

export function AccountView({ connection, place }: PageProps) {
  const { asked, typed, edit } = usePlaceForm(place, { type: "serviceAccount", account: "", namespace: "" });
  const subject = subjectOf(asked.type, asked.account);
  const answer = useLive(commands.watchAbilities, subject ? [connection.id, subject, asked.namespace.trim()] : null);
  const known = useLive(commands.watchAccessChoices, [connection.id]).value?.subjects ?? [];
  return (
    <>
      <Panel>
        <div className={styles.accountForm}>
          <Labelled label="Type">
            {(control) => (
              <Select
                {...control}
                value={typed.type}
                onChange={(event) => edit({ type: event.target.value, account: "" })}
              >
                {Object.entries(TYPES).map(([value, label]) => (
                  <option key={value} value={value}>
                    {label}
                  </option>
                ))}
              </Select>
            )}
          </Labelled>
          <Field
            label="Account"
            value={typed.account}
            placeholder={typed.type === "serviceAccount" ? "namespace/name" : "Name"}
            suggestions={known.filter(({ kind }) => kind === typed.type).map(accountText)}
            onChange={(account) => edit({ account })}
          />
          <NamespaceField
            connection={connection.id}
            value={typed.namespace}
            onChange={(namespace) => edit({ namespace })}
          />
        </div>
      </Panel>
      {subject ? (
        // The answer does not name its account, so the previous one must never stand under the next one's name.
        <Answered answer={answer.pending ? { ...answer, value: null, failure: undefined } : answer}>
          {(abilities) => <Scopes abilities={abilities} subject={subject} />}
        </Answered>
      ) : (
        <EmptyState icon={ShieldCheck} title="Choose an account">
          Pick one from the list, or type any name. A service account is written namespace/name.
        </EmptyState>
      )}
      <Limits connection={connection} />
    </>
  );
}

function Scopes({ abilities, subject }: { abilities: Abilities; subject: RoleSubject }) {
  const { scopes, defaults, verbs, groups, complete, notes } = abilities;
  const name = accountText(subject);
  return (
    <>
      <Notes notes={notes} connection={undefined} />
      {scopes.length === 0 && (
        <EmptyState
          icon={complete ? ShieldOff : CircleHelp}
          title={
            complete
              ? `No binding gives ${name} anything${defaults ? " beyond the defaults" : ""}`
              : `What ${name} can do is not known`
          }
        />
      )}
      {scopes.map((scope) => (
        <Panel key={scope.namespace} title={scope.namespace ? `In ${scope.namespace}` : "Across the cluster"}>
          <Risks risks={scope.risks} />
          <AbilityTable
            label={`Permissions in ${scope.namespace || "the whole cluster"}`}
            scope={scope}
            verbs={verbs}
          />
        </Panel>
      ))}
      {defaults && (
        <Panel>
          <details>
            <summary className={styles.defaults}>What Kubernetes gives every account by default</summary>
            <AbilityTable label="Default permissions" scope={defaults} verbs={verbs} />
          </details>
        </Panel>
      )}
      {groups.length > 0 && (
        <p className={styles.limits}>
          This includes what is given to {groups.join(", ")}.
          {subject.kind === "user" && " The other groups that a user is in are not stored in the cluster."}
        </p>
      )}
    </>
  );
}
