import { KeyRound } from "lucide-react";
import type { Feature } from "../shared";
import { ServerForm } from "./ServerForm";
import { SignIns } from "./SignIns";

export default {
  order: 10,
  overlays: [SignIns],
  connectionForms: [{ id: "server", label: "Kubernetes by token", icon: KeyRound, component: ServerForm }],
} satisfies Feature;
