import { Camera, FlaskConical } from "lucide-react";
import { type Feature, servedKind } from "../shared";
import { NodeScene } from "./NodeScene";
import { DraftParties } from "./PartyPlacement";
import { DraftPlacement, PendingPod } from "./panels";
import { ReviewPlacement } from "./ReviewPlacement";
import { canSnapshot, saveSnapshot } from "./snapshot";
import { WHAT_IF_PAGE } from "./WhatIfFrame";
import { scenesOf, WhatIfPage } from "./WhatIfPage";

export default {
  order: 20,
  pages: [
    {
      id: WHAT_IF_PAGE,
      title: "What-if",
      icon: FlaskConical,
      listed: "top",
      when: (connection) => scenesOf(connection).length > 0,
      component: WhatIfPage,
    },
  ],
  whatIfScenes: [
    { id: "nodes", label: "Nodes", when: (connection) => !!servedKind(connection, "Node"), component: NodeScene },
  ],
  editorPanels: [DraftPlacement, DraftParties],
  reviewSections: [ReviewPlacement],
  detailPanels: [PendingPod],
  commands: [
    (connection) =>
      connection && canSnapshot(connection)
        ? [{ id: "save-snapshot", label: "Save snapshot…", icon: Camera, run: () => saveSnapshot(connection) }]
        : [],
  ],
} satisfies Feature;
