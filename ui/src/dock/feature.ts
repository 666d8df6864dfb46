import { Cable, ScrollText, SquareTerminal } from "lucide-react";
import type { Capability } from "../bindings";
import { can, type Feature, type ObjectContext } from "../shared";
import { Dock } from "./Dock";
import { askForForward, ForwardDialog } from "./ForwardDialog";
import { openForwards, openLogs, openTerminal } from "./tabs";

const RUNS_PODS = ["Pod", "Deployment.apps", "StatefulSet.apps", "DaemonSet.apps", "ReplicaSet.apps", "Job.batch"];
const HAS_PODS = [...RUNS_PODS, "Service"];

const offered = (capability: Capability, kinds: string[]) => (object: ObjectContext) =>
  can(object.connection, capability) && kinds.includes(object.reference.kind);

/** A WebSocket opens with a GET, so that is what the server authorises. */
const ofPods = (subresource: string) => ({ access: "read", kind: "Pod", subresource }) as const;

export default {
  order: 40,
  objectActions: [
    {
      id: "logs",
      label: "Logs",
      icon: ScrollText,
      primary: true,
      when: offered("logs", HAS_PODS),
      needs: ofPods("log"),
      run: openLogs,
    },
    {
      id: "terminal",
      label: "Terminal",
      icon: SquareTerminal,
      verb: "create",
      when: offered("terminal", RUNS_PODS),
      needs: ofPods("exec"),
      run: openTerminal,
    },
    {
      id: "forward",
      label: "Forward a port",
      icon: Cable,
      verb: "create",
      when: offered("forward", HAS_PODS),
      needs: ofPods("portforward"),
      run: askForForward,
    },
  ],
  commands: [() => [{ id: "forwards", label: "Show port forwards", icon: Cable, run: openForwards }]],
  overlays: [ForwardDialog],
  footers: [Dock],
} satisfies Feature;
