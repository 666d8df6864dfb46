import { CircleAlert, TriangleAlert } from "lucide-react";
import type { ComponentType } from "react";
import type { ConnectionView, DraftView, Edit, Finding } from "../bindings";
import { Message } from "../form";
import { Button, contributions, FirstItems, Notice, plural, Section, Slot } from "../shared";
import { DraftConsequences } from "./DraftConsequences";
import styles from "./editor.module.css";

export interface EditorPanelProps {
  connection: ConnectionView;
  /** For `console.draft_objects`. Ask again when `revision` changes. */
  draft: string;
  revision: number;
  /** The position and kind of the document that the form shows. */
  document: number;
  kind: string;
  /** Edits that document. */
  edit: (edits: Edit[]) => void;
}

declare module "../shared/feature" {
  interface Feature {
    /** Beside the form, under the findings. Wrap the content in a `Section`. */
    editorPanels?: ComponentType<EditorPanelProps>[];
  }
}

interface Props {
  view: DraftView;
  panel: EditorPanelProps;
  onReveal: (finding: Finding) => void;
  onFix: (finding: Finding) => void;
}

export function SidePanel({ view, panel, onReveal, onFix }: Props) {
  const errors = view.findings.filter(({ severity }) => severity === "error").length;
  const warnings = view.findings.length - errors;
  const counts = [errors && plural(errors, "error"), warnings && plural(warnings, "warning")].filter(Boolean);
  return (
    <aside className={styles.side} aria-label="Checks" tabIndex={-1} data-part>
      {view.keeping.type === "thisRunOnly" && (
        <Notice health="warning">
          This draft may hold a secret and no keychain is available, so it lasts only until Quarterdeck closes.
        </Notice>
      )}
      {view.keeping.type === "failed" && (
        <Notice health="failing">The draft was not saved. {view.keeping.message}</Notice>
      )}
      <Section
        title="Findings"
        actions={
          <span className="muted" role="status">
            {counts.join(", ")}
          </span>
        }
      >
        {view.findings.length === 0 && view.documents.length > 0 && (
          <Notice health="healthy">No problems found.</Notice>
        )}
        {view.findings.length === 0 && view.documents.length === 0 && <p className="muted">Nothing to check yet.</p>}
        {view.findings.length > 0 && (
          <FirstItems of={view.findings}>
            {(findings) => (
              <ul className={styles.findings}>
                {findings.map((finding) => (
                  <li
                    key={`${finding.document} ${finding.path} ${finding.rule} ${finding.message}`}
                    data-health={finding.severity === "error" ? "failing" : "warning"}
                  >
                    {finding.severity === "error" ? (
                      <CircleAlert role="img" aria-label="Error" />
                    ) : (
                      <TriangleAlert role="img" aria-label="Warning" />
                    )}
                    <button type="button" title={finding.rule} onClick={() => onReveal(finding)}>
                      <Message text={finding.message} />
                      <small>
                        {[
                          view.documents.length > 1 && view.readable && view.documents[finding.document]?.title,
                          finding.line > 0 && `Line ${finding.line}`,
                          finding.path,
                        ]
                          .filter(Boolean)
                          .join(" · ")}
                      </small>
                    </button>
                    {finding.fix && (
                      <Button small onClick={() => onFix(finding)}>
                        {finding.fix.label}
                      </Button>
                    )}
                  </li>
                ))}
              </ul>
            )}
          </FirstItems>
        )}
      </Section>
      {view.documents.length > 0 && <DraftConsequences draft={panel.draft} connection={panel.connection.id} />}
      {view.documents.length > 0 && <Slot of={contributions("editorPanels")} props={panel} />}
    </aside>
  );
}
