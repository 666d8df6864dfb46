import { GitCompareArrows } from "lucide-react";
import { can, type Feature } from "../shared";
import { ComparePage } from "./ComparePage";

export default {
  order: 11,
  pages: [
    {
      id: "compare",
      title: "Compare",
      icon: GitCompareArrows,
      listed: "top",
      when: (connection) => can(connection, "keepsText"),
      component: ComparePage,
    },
  ],
} satisfies Feature;
