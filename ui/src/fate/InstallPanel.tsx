import { Rocket } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { type EditorPanelProps, openEditor } from "../editor";
import { attempt, Button, go, lockReason, Section, usePlace } from "../shared";
import { federationPlace, KUBEFATE } from "./kinds";

export const openInstall = (connection: string) =>
  openEditor({ type: "new", connection, kind: KUBEFATE, namespace: null });

export function InstallPanel({ connection, draft, revision, kind }: EditorPanelProps) {
  if (kind !== KUBEFATE) return null;
  const connect = async () => {
    const added = await commands.connectKubefateInstall(draft);
    if (usePlace.getState().subject === draft) go(federationPlace(added), { replace: true });
    await commands.retireDraft(draft, revision);
  };
  return (
    <Section title="Install without the operator">
      <p>
        The operator cannot start KubeFATE on Kubernetes 1.22 or later. This makes its service, database and account as
        plain objects, from this form, and then connects to it. Passwords that you leave empty are generated and kept in
        a Secret.
      </p>
      <Button
        variant="primary"
        icon={Rocket}
        unavailable={lockReason(connection)}
        onClick={() => openReview(() => commands.proposeKubefateInstall(draft), { onApplied: () => attempt(connect) })}
      >
        Install as plain objects
      </Button>
    </Section>
  );
}
