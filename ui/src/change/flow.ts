import type { ComponentType, MouseEvent } from "react";
import { create } from "zustand";
import { type ChangeId, type ChangeSummary, commands, type Finding, type Previews, type Review } from "../bindings";

export interface ReviewPanelProps {
  previews: Previews;
}

declare module "../shared/feature" {
  interface Feature {
    /** Above the steps of a review, once for all its connections. */
    reviewSections?: ComponentType<{ review: Review }>[];
    /** Below those, once for each connection. */
    reviewPanels?: ComponentType<ReviewPanelProps>[];
  }
}

export interface ReviewHandlers {
  /** With what the server holds against the fields of the saved text. */
  onRefused?: (findings: Finding[]) => unknown;
  /** Once every step has gone through. */
  onApplied?: (change: ChangeSummary) => unknown;
}

type Stage = { handlers: ReviewHandlers } & ({ propose: () => Promise<Review> } | { change: ChangeId });

/** The one change that is on screen. `serial` tells one opening from the next. */
export const useFlow = create<{ stage?: Stage; serial: number }>(() => ({ serial: 0 }));

const show = (stage: Stage | undefined) => useFlow.setState(({ serial }) => ({ stage, serial: serial + 1 }));

/** Shows what a change would do, and goes on to applying it, its progress and Undo. */
export const openReview = (propose: () => Promise<Review>, handlers: ReviewHandlers = {}) =>
  show({ propose, handlers });

export const openProgress = (change: ChangeId, handlers: ReviewHandlers = {}) => show({ change, handlers });

export const closeFlow = () => show(undefined);

export const undo = (change: ChangeId) => openReview(() => commands.proposeUndo(change));

export const resume = (change: ChangeId, handlers?: ReviewHandlers) =>
  openReview(() => commands.proposeContinue(change), handlers);

/** A link leads to the page behind the dialog. */
export function closeOnLink(event: MouseEvent) {
  if (event.target instanceof Element && event.target.closest("a")) closeFlow();
}
