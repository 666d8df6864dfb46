import { useEffect, useState } from "react";
import type { RoleSubject } from "../bindings";
import { go, type Place, usePlace } from "../shared";

export const ACCESS_PAGE = "access";
export const ROLE = "Role.rbac.authorization.k8s.io";
export const CLUSTER_ROLE = "ClusterRole.rbac.authorization.k8s.io";

const TYPING_PAUSE_MS = 150;

/** A subject as the Account field spells it. */
export const accountText = (subject: RoleSubject) =>
  subject.kind === "serviceAccount" ? `${subject.namespace}/${subject.name}` : subject.name;

/** The page that shows all that a subject can do. */
export const accountPlace = (connection: string, subject: RoleSubject): Place => ({
  connection,
  page: ACCESS_PAGE,
  subject: "account",
  params: { type: subject.kind, account: accountText(subject) },
});

/**
 * A form that is kept in the place, so that links and Back restore it. `typed` echoes each key at once, and `asked`
 * follows after a pause.
 */
export function usePlaceForm<T extends Record<string, string>>(place: Place, blank: T) {
  const [edits, setEdits] = useState<Partial<T>>();
  useEffect(() => {
    if (!edits) return;
    const timer = setTimeout(() => {
      const now = usePlace.getState();
      go({ ...now, params: { ...now.params, ...edits } }, { replace: true });
      setEdits(undefined);
    }, TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [edits]);
  const asked: T = { ...blank, ...place.params };
  const edit = (changed: Partial<T>) => setEdits((earlier) => ({ ...earlier, ...changed }));
  return { asked, typed: { ...asked, ...edits }, edit, isTyping: !!edits };
}
