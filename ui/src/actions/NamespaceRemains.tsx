import { RotateCw } from "lucide-react";
import { useState } from "react";
import { commands, type Reference } from "../bindings";
import { Notes } from "../change";
import {
  Button,
  CellValue,
  can,
  FailureNotice,
  Loading,
  numbered,
  type ObjectContext,
  Section,
  SimpleTable,
  useQuery,
} from "../shared";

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
  if (!notes) return <Loading />;
  const { connection } = namespace;
  const rows = notes
    .flatMap((note) => note.rows)
    .map((row) => numbered(row).map(([key, cell]) => <CellValue key={key} cell={cell} connection={connection} />));
  return (
    <>
      <Notes notes={notes.map((note) => ({ ...note, rows: [] }))} connection={connection} />
      {rows.length > 0 && <SimpleTable label="Objects left" columns={["Kind", "Name", "Finalizers"]} rows={rows} />}
    </>
  );
}
