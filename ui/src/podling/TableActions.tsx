import { ChevronDown, Eraser, ServerCog, Trash2 } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { openEditor } from "../editor";
import { attempt, Button, type KindContext, lockReason, Menu } from "../shared";
import { isPodling, NODE } from "./kinds";

export function TableActions({ connection }: KindContext) {
  if (!isPodling(connection)) return null;
  const unavailable = lockReason(connection);
  const prune = (all: boolean) => () => openReview(() => commands.proposePrune(connection.id, all));
  const register = () =>
    attempt(() => openEditor({ type: "new", connection: connection.id, kind: NODE, namespace: null }));
  const advanced = [
    { label: "Register a node…", icon: ServerCog, run: register },
    { label: "Prune everything…", icon: Trash2, danger: true, unavailable, run: prune(true) },
  ];
  return (
    <>
      <Button icon={Eraser} unavailable={unavailable} onClick={prune(false)}>
        Prune…
      </Button>
      <Menu items={advanced}>
        <Button>
          Advanced <ChevronDown />
        </Button>
      </Menu>
    </>
  );
}
