import { commands } from "../bindings";
import { Consequences } from "../change";
import { FailureNotice, Section, useLive } from "../shared";

/** What Review's checks find in the draft as it is now. */
export function DraftConsequences({ draft, connection }: { draft: string; connection: string }) {
  const { value = [], failure } = useLive(commands.watchDraftConsequences, [draft]);
  return (
    (failure || value.length > 0) && (
      <Section title="What it would do">
        <FailureNotice failure={failure} />
        <Consequences compact notes={value.map((note) => ({ note, connection, steps: [] }))} />
      </Section>
    )
  );
}
