import { Fragment } from "react";
import type { Previews, Review } from "../bindings";
import { ConnectionName } from "../change";
import { numbered, Section } from "../shared";
import { FoldedParty } from "./PartyPlacement";
import { FoldedWorkload } from "./panels";
import { isProminent } from "./parts";
import { StoragePlacement } from "./StoragePlacement";

const count = ({ placements, parties }: Previews) =>
  placements.workloads.length + placements.storage.length + parties.length;

/** One section for the whole change. The verdict has the notes already, so each workload is one line that unfolds. */
export function ReviewPlacement({ review }: { review: Pick<Review, "previews" | "connections"> }) {
  const placed = review.previews.filter((previews) => count(previews) > 0);
  if (placed.length === 0) return null;
  const named = placed.flatMap(({ placements }) => [...placements.workloads, ...placements.storage]).length > 1;
  return (
    <Section title="Where it would run">
      {placed.map(({ connection, placements, parties }) => {
        const changed = review.connections.find(({ id }) => id === connection);
        return (
          <Fragment key={connection}>
            {placed.length > 1 && changed && <ConnectionName {...changed} />}
            {numbered(placements.storage).map(([key, preview]) => (
              <StoragePlacement
                key={key}
                preview={{ ...preview, notes: preview.notes.filter((note) => !isProminent(note)) }}
                named={named}
              />
            ))}
            {numbered(placements.workloads).map(([key, preview]) => (
              <FoldedWorkload key={key} preview={preview} label={named && `${preview.kind} ${preview.name}`}>
                Where and why
              </FoldedWorkload>
            ))}
            {numbered(parties).map(([key, party]) => (
              <FoldedParty key={key} party={party} />
            ))}
          </Fragment>
        );
      })}
    </Section>
  );
}
