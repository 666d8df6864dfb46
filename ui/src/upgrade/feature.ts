import { CircleArrowUp } from "lucide-react";
import { can, type Feature, holdsFiles, servedKind } from "../shared";
import { UpgradePage } from "./UpgradePage";

export default {
  pages: [
    {
      id: "upgrade",
      title: "Upgrade check",
      icon: CircleArrowUp,
      listed: "cluster",
      when: (connection) => holdsFiles(connection) || (can(connection, "dryRun") && !!servedKind(connection, "Pod")),
      component: UpgradePage,
    },
  ],
} satisfies Feature;
