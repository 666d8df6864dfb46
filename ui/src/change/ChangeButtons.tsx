import { CircleStop, StepForward, Undo2 } from "lucide-react";
import { type ChangeSummary, commands } from "../bindings";
import { attempt, Button } from "../shared";
import { type ReviewHandlers, resume, undo } from "./flow";

/** What can still be done about a change. */
export function ChangeButtons({
  change,
  handlers,
  small,
}: {
  change: ChangeSummary;
  handlers?: ReviewHandlers;
  small?: boolean;
}) {
  return (
    <>
      {change.state === "running" && (
        <Button small={small} icon={CircleStop} onClick={() => attempt(() => commands.cancelChange(change.id))}>
          Cancel the rest
        </Button>
      )}
      {change.canUndo && (
        <Button small={small} icon={Undo2} onClick={() => undo(change.id)}>
          Undo
        </Button>
      )}
      {change.canContinue && (
        <Button small={small} icon={StepForward} onClick={() => resume(change.id, handlers)}>
          {change.canUndo ? "Continue" : "Try again"}
        </Button>
      )}
    </>
  );
}
