import { GitCompareArrows } from "lucide-react";
import { can, type Feature, go, holdsFiles } from "../shared";
import { BetweenPage } from "./BetweenPage";
import { ComparePage } from "./ComparePage";

export default {
  order: 11,
  pages: [
    {
      id: "compare",
      title: "Compare",
      icon: GitCompareArrows,
      listed: "top",
      when: holdsFiles,
      component: ComparePage,
    },
    {
      id: "between",
      title: "Compare",
      icon: GitCompareArrows,
      listed: "top",
      when: (connection) => can(connection, "dryRun"),
      component: BetweenPage,
    },
  ],
  objectActions: [
    {
      id: "compare",
      label: "Compare with…",
      icon: GitCompareArrows,
      when: ({ connection, kind }) => !!kind.info.apiVersion && (can(connection, "dryRun") || holdsFiles(connection)),
      run: ({ reference: { connection, kind }, namespace, name }) =>
        go({
          connection,
          page: "between",
          params: kind === "Namespace" ? { namespace: name } : { of: kind, name, namespace },
        }),
    },
  ],
} satisfies Feature;
