import { LayoutDashboard } from "lucide-react";
import type { Feature } from "../shared";
import { OverviewPage } from "./OverviewPage";

export default {
  order: 0,
  pages: [{ id: "overview", title: "Overview", icon: LayoutDashboard, listed: "top", component: OverviewPage }],
} satisfies Feature;
