import { Boxes, RadioTower, Unplug, Wrench } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { openEditor } from "../editor";
import type { Feature } from "../shared";
import { PodAgentForm, PodlingForm } from "./AddForms";
import { DraftPlacement, ReviewPlacement } from "./Placement";
import { TableActions } from "./TableActions";
import { WorkerLogs } from "./WorkerLogs";

export default {
  order: 60,
  connectionForms: [
    { id: "podling", label: "Podling master", icon: Boxes, component: PodlingForm },
    { id: "pod-agent", label: "Pod agents", icon: RadioTower, component: PodAgentForm },
  ],
  tableActions: [TableActions],
  objectActions: [
    {
      id: "podling-status",
      label: "Advanced: set the status…",
      icon: Wrench,
      offer: "setStatus",
      run: ({ reference }) => openEditor({ type: "edit", reference }),
    },
    {
      id: "podling-deregister",
      label: "Deregister…",
      icon: Unplug,
      danger: true,
      offer: "deregister",
      run: ({ reference }) => openReview(() => commands.proposeDeregister(reference)),
    },
  ],
  detailPanels: [WorkerLogs],
  editorPanels: [DraftPlacement],
  reviewPanels: [ReviewPlacement],
} satisfies Feature;
