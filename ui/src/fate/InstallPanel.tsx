import { Rocket } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { type EditorPanelProps, openEditor } from "../editor";
import { Button, lockReason, Section } from "../shared";
import { KUBEFATE } from "./kinds";

export const openInstall = (connection: string) =>
  openEditor({ type: "new", connection, kind: KUBEFATE, namespace: null });

export function InstallPanel({ connection, draft, kind }: EditorPanelProps) {
  if (kind !== KUBEFATE) return null;
  return (
    <Section title="Install without the operator">
      <p>
        The operator cannot start KubeFATE on Kubernetes 1.22 or later. This makes its service, database and account as
        plain objects, from this form. Passwords that you leave empty are generated and kept in a Secret.
      </p>
      <Button
        variant="primary"
        icon={Rocket}
        unavailable={lockReason(connection)}
        onClick={() => openReview(() => commands.proposeKubefateInstall(draft))}
      >
        Install as plain objects
      </Button>
    </Section>
  );
}
