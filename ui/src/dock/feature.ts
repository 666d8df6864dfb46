import { Cable, ScrollText, SquareTerminal } from "lucide-react";
import type { Feature } from "../shared";
import { Dock } from "./Dock";
import { askForForward, ForwardDialog } from "./ForwardDialog";
import { openForwards, openLogs, openTerminal } from "./tabs";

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
      offer: "logs",
      capability: "logs",
      needs: ofPods("log"),
      run: openLogs,
    },
    {
      id: "terminal",
      label: "Terminal",
      icon: SquareTerminal,
      verb: "create",
      offer: "terminal",
      capability: "terminal",
      needs: ofPods("exec"),
      run: openTerminal,
    },
    {
      id: "forward",
      label: "Forward a port",
      icon: Cable,
      verb: "create",
      offer: "forwardPort",
      capability: "forward",
      needs: ofPods("portforward"),
      run: askForForward,
    },
  ],
  commands: [() => [{ id: "forwards", label: "Show port forwards", icon: Cable, run: openForwards }]],
  overlays: [ForwardDialog],
  footers: [Dock],
} satisfies Feature;
