import { CalendarClock, GitCompareArrows } from "lucide-react";
import type { ConnectionView } from "../bindings";
import { can, type Feature, go, servedKind } from "../shared";
import { CompareRevisions, compareRevisionsOf } from "./CompareRevisions";
import { RecordChanges } from "./recording";
import { TIMELINE_PAGE, TimelinePage } from "./TimelinePage";

const hasTimeline = (connection: ConnectionView) => !!servedKind(connection, "Event") && !can(connection, "rendered");

export default {
  order: 60,
  pages: [
    {
      id: TIMELINE_PAGE,
      title: "Timeline",
      icon: CalendarClock,
      listed: "top",
      when: hasTimeline,
      component: TimelinePage,
    },
  ],
  overlays: [RecordChanges, CompareRevisions],
  objectActions: [
    {
      id: "timeline",
      label: "Show timeline",
      icon: CalendarClock,
      when: ({ connection, kind }) => hasTimeline(connection) && kind.name !== "Event",
      run: ({ connection, kind, namespace, name }) =>
        go({ connection: connection.id, page: TIMELINE_PAGE, subject: kind.info.id, params: { namespace, name } }),
    },
    {
      id: "compare-revisions",
      label: "Compare revisions",
      icon: GitCompareArrows,
      offer: "rollBack",
      run: compareRevisionsOf,
    },
  ],
} satisfies Feature;
