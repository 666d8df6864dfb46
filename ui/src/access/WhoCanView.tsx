import { CircleHelp, ShieldCheck, UserX } from "lucide-react";
import { type AccessGrants, commands, type WhoCan } from "../bindings";
import { Notes } from "../change";
import {
  CellValue,
  count,
  EmptyState,
  href,
  type PageProps,
  Panel,
  plural,
  SimpleTable,
  Spinner,
  useLive,
} from "../shared";
import styles from "./access.module.css";
import { Answered, Field, Limits, NamespaceField, RoleOf } from "./parts";
import { accountPlace, usePlaceForm } from "./places";

const FIRST_QUESTION = { verb: "get", resource: "secrets", subresource: "", name: "", namespace: "" };
const SUBRESOURCES = ["log", "exec", "portforward", "eviction", "scale", "status", "token", "proxy"];

export function WhoCanView({ connection, place }: PageProps) {
  const { asked, typed, edit, isTyping } = usePlaceForm(place, FIRST_QUESTION);
  const { verb, resource, subresource, name, namespace } = asked;
  const isAsked = verb.trim() !== "" && resource.trim() !== "";
  const question = { verb, resource, subresource, name, namespace };
  const answer = useLive(commands.watchWhoCan, isAsked ? [connection.id, question] : null);
  const verbs = useLive(commands.watchAccessChoices, [connection.id]).value?.verbs;
  const kinds = (connection.open?.kinds ?? []).filter(({ info }) => info.apiVersion);
  const resources = kinds.map(({ info, group }) => (group ? `${info.plural}.${group}` : info.plural)).toSorted();
  const field = (key: keyof typeof FIRST_QUESTION) => ({
    value: typed[key],
    onChange: (value: string) => edit({ [key]: value }),
  });
  return (
    <>
      <Panel>
        <div className={styles.form}>
          <Field label="Verb" suggestions={verbs ?? []} {...field("verb")} />
          <Field label="Resource" placeholder="pods, or /healthz" suggestions={resources} {...field("resource")} />
          <Field label="Subresource" placeholder="None" suggestions={SUBRESOURCES} {...field("subresource")} />
          <Field label="Name" placeholder="Any" {...field("name")} />
          <NamespaceField connection={connection.id} {...field("namespace")} />
        </div>
      </Panel>
      {isAsked ? (
        <Answered answer={answer}>
          {(found) => <Found found={found} connection={connection.id} pending={answer.pending || isTyping} />}
        </Answered>
      ) : (
        <EmptyState icon={ShieldCheck} title="Choose a verb and a resource">
          Everyone who may do that is listed here, with the binding and rule that allow it.
        </EmptyState>
      )}
      <Limits connection={connection} />
    </>
  );
}

function Found({ found, connection, pending }: { found: WhoCan; connection: string; pending: boolean }) {
  const { request, allowed, limited, complete, notes } = found;
  const total = `${complete ? "" : "At least "}${plural(allowed.subjects, "subject")} can ${request}`;
  const nobody = complete ? `No binding lets anyone ${request}` : `Who can ${request} is not known`;
  return (
    <>
      <Notes notes={notes} connection={undefined} />
      {allowed.subjects + limited.subjects === 0 ? (
        <EmptyState icon={complete ? UserX : CircleHelp} title={nobody} />
      ) : (
        <Panel title={allowed.subjects > 0 ? total : nobody} actions={pending && <Spinner />}>
          {allowed.subjects > 0 && <Grants label="Allowed" grants={allowed} connection={connection} />}
        </Panel>
      )}
      {limited.subjects > 0 && (
        <Panel title={`${plural(limited.subjects, "subject")} can do so only in some namespaces, or for some names`}>
          <Grants label="Allowed in part" grants={limited} connection={connection} />
        </Panel>
      )}
    </>
  );
}

function Grants({ label, grants, connection }: { label: string; grants: AccessGrants; connection: string }) {
  const rows = grants.shown.map((grant) => [
    <a key="who" href={href(accountPlace(connection, grant.subject))}>
      {grant.who.type !== "time" && grant.who.text}
    </a>,
    grant.namespace || "Whole cluster",
    <CellValue key="binding" cell={grant.binding} />,
    <div key="rule">
      <RoleOf grant={grant} />
      <div className={styles.rule}>{grant.rule}</div>
    </div>,
  ]);
  return (
    <div className={styles.grants}>
      <SimpleTable label={label} columns={["Who", "Where", "Binding", "Role and rule"]} rows={rows} />
      {grants.more > 0 && (
        <p className="muted">And {count(grants.more)} more. Choose a namespace to narrow the list.</p>
      )}
    </div>
  );
}
