import { CircleAlert, TriangleAlert } from "lucide-react";
import type { FieldView, Finding } from "../bindings";
import styles from "./form.module.css";
import { healthOf, useHost } from "./host";
import { Message } from "./Message";

interface Props {
  id?: string;
  findings: Finding[];
  /** Why what was typed is not in the document. */
  problem?: string | undefined;
  note?: FieldView["note"];
  help?: string;
}

/** What stands under a field: what is wrong with it, what its value comes to, and what it is for. */
export function FieldNotes({ id, findings, problem, note, help }: Props) {
  const { fix } = useHost();
  return (
    <div id={id} className={styles.notes}>
      {problem && (
        <p data-health="failing" role="alert">
          <CircleAlert />
          <span>
            <Message text={problem} />
          </span>
        </p>
      )}
      {!problem &&
        findings.map((finding) => (
          <p key={`${finding.path} ${finding.rule} ${finding.message}`} data-health={healthOf([finding])}>
            {finding.severity === "error" ? <CircleAlert /> : <TriangleAlert />}
            <span>
              <Message text={finding.message} />{" "}
              {finding.fix && (
                <button type="button" onClick={() => fix(finding)}>
                  {finding.fix.label}
                </button>
              )}
            </span>
          </p>
        ))}
      {note && <p className={styles.note}>{note}</p>}
      {help && (
        <p className={styles.help} title={help.length > 90 ? help : undefined}>
          {help}
        </p>
      )}
    </div>
  );
}
