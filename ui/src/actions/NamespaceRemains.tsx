import { RotateCw } from "lucide-react";
import { useState } from "react";
import { commands, type Reference } from "../bindings";
import { Notes } from "../change";
import { Button, can, FailureNotice, Loading, type ObjectContext, Section, useQuery } from "../shared";

/** It takes a list of every kind, so it is read when asked and not followed. */
export function NamespaceRemains({ connection, reference, actions }: ObjectContext) {
  const [looks, setLooks] = useState(0);
  if (!actions.includes("listRemains") || !can(connection, "live")) return null;
  const again = (
    <Button small icon={RotateCw} onClick={() => setLooks(looks + 1)}>
      Look again
    </Button>
  );
  return (
    <Section title="What is left" actions={again}>
      <Remains key={`${reference.key}/${looks}`} namespace={reference} />
    </Section>
  );
}

function Remains({ namespace }: { namespace: Reference }) {
  const { value: notes, failure } = useQuery(commands.namespaceRemains, [namespace]);
  if (failure) return <FailureNotice failure={failure} />;
  return notes ? <Notes notes={notes} connection={namespace.connection} /> : <Loading />;
}
