import { History } from "lucide-react";
import type { Feature } from "../shared";
import { HistoryPage, RunningChanges } from "./HistoryPage";

export default {
  pages: [
    {
      id: "history",
      title: "History",
      icon: History,
      listed: "foot",
      offline: true,
      badge: RunningChanges,
      component: HistoryPage,
    },
  ],
} satisfies Feature;
