import { useEffect, useState } from "react";
import { commands } from "../bindings";
import { useLiveUpdates } from "../shared";
import { sender } from "./sender";
import { updatedView } from "./update";

/** Follows one draft, whose id never changes. */
export function useDraft(id: string) {
  const { value: view, failure } = useLiveUpdates(commands.watchDraft, [id], updatedView);
  const [{ handle, show, hide }] = useState(() => sender(id));
  useEffect(() => {
    show(view);
    return hide;
  });
  return { view, failure, handle };
}
