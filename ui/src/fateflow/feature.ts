import { ChartLine, CircleStop, RotateCw, Workflow } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { type Feature, go, servedKind } from "../shared";
import { FateFlowForm } from "./FateFlowForm";
import { JobPage } from "./JobPage";
import { JobPanel } from "./JobPanel";
import { FLOW_JOB, JOB_PAGE, jobPlace } from "./kinds";
import { UploadTable } from "./UploadTable";

export default {
  order: 55,
  connectionForms: [{ id: "fate-flow", label: "FATE-Flow service", icon: Workflow, component: FateFlowForm }],
  pages: [
    {
      id: JOB_PAGE,
      title: "Job",
      icon: Workflow,
      when: (connection) => !!servedKind(connection, FLOW_JOB),
      component: JobPage,
    },
  ],
  objectActions: [
    {
      id: JOB_PAGE,
      label: "Graph, metrics and logs",
      icon: ChartLine,
      primary: true,
      capability: "live",
      when: ({ kind }) => kind.info.id === FLOW_JOB,
      run: ({ reference }) => go(jobPlace(reference)),
    },
    {
      id: "stop-flow-job",
      label: "Stop",
      icon: CircleStop,
      primary: true,
      danger: true,
      verb: "create",
      offer: "stopJob",
      capability: "live",
      run: ({ reference }) => openReview(() => commands.proposeFlowJobAction(reference, "stop")),
    },
    {
      id: "rerun-flow-job",
      label: "Rerun",
      icon: RotateCw,
      primary: true,
      verb: "create",
      offer: "rerunJob",
      capability: "live",
      run: ({ reference }) => openReview(() => commands.proposeFlowJobAction(reference, "rerun")),
    },
  ],
  detailPanels: [JobPanel],
  tableActions: [UploadTable],
} satisfies Feature;
