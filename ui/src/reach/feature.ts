import { Route } from "lucide-react";
import { type Feature, servedKind } from "../shared";
import { NETWORK_POLICY, REACH_PAGE } from "./names";
import { ReachPage } from "./ReachPage";

export default {
  pages: [
    {
      id: REACH_PAGE,
      title: "Reach",
      icon: Route,
      listed: "network",
      when: (connection) => !!servedKind(connection, NETWORK_POLICY),
      component: ReachPage,
    },
  ],
} satisfies Feature;
