import { CircleArrowUp } from "lucide-react";
import { can, type Feature, servedKind } from "../shared";
import { UpgradePage } from "./UpgradePage";

export default {
  pages: [
    {
      id: "upgrade",
      title: "Upgrade check",
      icon: CircleArrowUp,
      listed: "cluster",
      when: (connection) =>
        can(connection, "keepsText") ||
        can(connection, "rendered") ||
        (can(connection, "dryRun") && !!servedKind(connection, "Pod")),
      component: UpgradePage,
    },
  ],
} satisfies Feature;
