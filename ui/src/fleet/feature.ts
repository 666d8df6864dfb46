import { Network } from "lucide-react";
import type { Feature } from "../shared";
import { DetailFits, EditorFits, ReviewFits } from "./Fits";
import { JoinAction, JoinWidget } from "./JoinDialog";
import { hostsFleet } from "./kinds";
import { MembersPanel } from "./Members";
import { DetailPanel, EditorPanel, ReceivedPanel, ReviewPanel } from "./panels";
import { WhatIfScene } from "./WhatIfScene";
import { WorkloadsPage } from "./WorkloadsPage";

export default {
  order: 25,
  pages: [
    {
      id: "fleet",
      title: "Federated workloads",
      icon: Network,
      listed: "fleet",
      when: hostsFleet,
      component: WorkloadsPage,
    },
  ],
  whatIfScenes: [{ id: "fleet", label: "Fleet", when: hostsFleet, component: WhatIfScene }],
  detailPanels: [MembersPanel, DetailFits, DetailPanel, ReceivedPanel],
  editorPanels: [EditorFits, EditorPanel],
  reviewPanels: [ReviewFits, ReviewPanel],
  tableActions: [JoinAction],
  formWidgets: [{ name: "joinFromContext", component: JoinWidget }],
} satisfies Feature;
