import { KeyRound } from "lucide-react";
import type { Feature } from "../shared";
import { ServerForm } from "./ServerForm";

export default {
  order: 10,
  connectionForms: [{ id: "server", label: "Kubernetes by token", icon: KeyRound, component: ServerForm }],
} satisfies Feature;
