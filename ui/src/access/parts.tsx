import { type ReactNode, useMemo } from "react";
import { type AccessGrant, type AccessRisk, type ConnectionView, commands } from "../bindings";
import { Combobox } from "../form";
import { type Answer, CellValue, can, FailedState, Labelled, Loading, Status, useLive } from "../shared";
import styles from "./access.module.css";

const MOST_SUGGESTIONS = 300;

interface FieldProps {
  label: string;
  value: string;
  placeholder?: string;
  suggestions?: string[];
  onChange: (value: string) => void;
}

/** Free text, with suggestions. */
export function Field({ label, value, placeholder, suggestions = [], onChange }: FieldProps) {
  const options = useMemo(() => {
    const isLong = suggestions.length > MOST_SUGGESTIONS;
    const near = isLong ? suggestions.filter((text) => text.toLowerCase().includes(value.toLowerCase())) : suggestions;
    return near.slice(0, MOST_SUGGESTIONS).map((text) => ({ value: text, label: text, detail: "", chosen: false }));
  }, [suggestions, value]);
  return (
    <Labelled label={label}>
      {(control) => (
        <Combobox {...control} value={value} placeholder={placeholder} options={options} onChange={onChange} />
      )}
    </Labelled>
  );
}

export function NamespaceField({ connection, ...field }: { connection: string } & Omit<FieldProps, "label">) {
  const namespaces = useLive(commands.watchNamespaces, [connection]).value;
  return <Field label="Namespace" placeholder="All namespaces" suggestions={namespaces ?? []} {...field} />;
}

/** Draws an answer, or that it failed or is still on its way. */
export function Answered<T>({ answer, children }: { answer: Answer<T | null>; children: (value: T) => ReactNode }) {
  if (answer.failure) return <FailedState failure={answer.failure} />;
  return answer.value ? children(answer.value) : <Loading>Reading roles and bindings…</Loading>;
}

export function Risks({ risks }: { risks: AccessRisk[] }) {
  return (
    risks.length > 0 && (
      <ul className={styles.risks} aria-label="Risks">
        {risks.map(({ level, action, why }) => (
          <li key={action}>
            <Status health={level === "danger" ? "failing" : "warning"}>
              {level === "danger" ? "Danger" : "Warning"}
            </Status>
            <span>
              <strong>Can {action}.</strong> <span className="muted">{why}</span>
            </span>
          </li>
        ))}
      </ul>
    )
  );
}

/** The role that a grant gives, and the one that it has the rule from. */
export function RoleOf({ grant }: { grant: AccessGrant }) {
  return (
    <>
      <CellValue cell={grant.role} />
      {grant.source && (
        <span className="muted">
          , aggregated from <CellValue cell={grant.source} />
        </span>
      )}
    </>
  );
}

/** What every answer leaves out. */
export function Limits({ connection }: { connection: ConnectionView }) {
  return (
    <p className={styles.limits}>
      Only RBAC is modelled{can(connection, "live") ? "" : ", and only the roles and bindings in this folder count"}.
      The group system:masters may do anything, and a cluster's other authorizers may allow more.
    </p>
  );
}
