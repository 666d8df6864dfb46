import type { ComponentType } from "react";
import { create } from "zustand";
import { type AdminAction, commands } from "../bindings";
import { openReview } from "../change";
import type { ObjectContext } from "../shared";

export interface Chosen {
  objects: ObjectContext[];
  /** The first of them. All are of its kind and on its connection. */
  first: ObjectContext;
}

/** The dialog that asks for an action's details, before its review. */
export const useQuestion = create<{ asked?: Chosen & { dialog: ComponentType<Chosen> } }>(() => ({}));

export const dismiss = () => useQuestion.setState({ asked: undefined });

export function ask(dialog: ComponentType<Chosen>, objects: ObjectContext[]) {
  const [first] = objects;
  if (first) useQuestion.setState({ asked: { dialog, objects, first } });
}

export function review(objects: ObjectContext[], action: AdminAction, onApplied?: () => unknown) {
  dismiss();
  const references = objects.map(({ reference }) => reference);
  openReview(() => commands.proposeAction(references, action), { onApplied });
}
