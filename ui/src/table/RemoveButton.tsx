import { Trash2 } from "lucide-react";
import { Button } from "../shared";

/** Removes its own row of a popover, so it first hands the focus to that. */
export function RemoveButton({ label, onRemove }: { label: string; onRemove: () => void }) {
  return (
    <Button
      small
      variant="ghost"
      icon={Trash2}
      aria-label={label}
      onClick={({ currentTarget }) => {
        currentTarget.closest<HTMLElement>("[role=dialog]")?.focus();
        onRemove();
      }}
    />
  );
}
