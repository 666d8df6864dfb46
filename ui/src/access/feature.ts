import { ShieldCheck } from "lucide-react";
import { type Feature, servedKind } from "../shared";
import { AccessPage } from "./AccessPage";
import { AccountPanel, RolePanel } from "./panels";
import { ACCESS_PAGE, CLUSTER_ROLE } from "./places";

export default {
  pages: [
    {
      id: ACCESS_PAGE,
      title: "Access overview",
      icon: ShieldCheck,
      listed: "access",
      when: (connection) => !!servedKind(connection, CLUSTER_ROLE),
      component: AccessPage,
    },
  ],
  detailPanels: [AccountPanel, RolePanel],
} satisfies Feature;
