import { ListChecks } from "lucide-react";
import { Contained, EmptyState, Page, usePlace, useTickedConnections } from "../shared";
import { AttentionPage } from "./AttentionPage";
import { SearchPage } from "./SearchPage";
import { TablePage } from "./TablePage";

export function AcrossPage() {
  const { page, subject = "Pod" } = usePlace();
  const { ticked } = useTickedConnections();
  if (ticked.length === 0) {
    return (
      <Page title="Across clusters" bare>
        <EmptyState icon={ListChecks} title="Select the connections to see together">
          Tick them on the left. You get one list of what needs attention, one table of each kind and one search. Each
          connection is opened when you tick it.
        </EmptyState>
      </Page>
    );
  }
  return (
    <Contained key={page}>
      {page === "kind" ? (
        <TablePage connections={ticked} kind={subject} />
      ) : page === "search" ? (
        <SearchPage connections={ticked} />
      ) : (
        <AttentionPage connections={ticked} />
      )}
    </Contained>
  );
}
