import { Layers } from "lucide-react";
import { can, type Feature } from "../shared";
import { RenderedBar } from "./RenderedBar";
import { RenderPage } from "./RenderPage";
import { SourcePanel } from "./SourcePanel";

export default {
  order: 10,
  pages: [
    {
      id: "render",
      title: "Render",
      icon: Layers,
      listed: "top",
      when: (connection) => can(connection, "packages"),
      component: RenderPage,
    },
  ],
  detailPanels: [SourcePanel],
  footers: [RenderedBar],
} satisfies Feature;
