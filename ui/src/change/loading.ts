import { createContext, useContext, useLayoutEffect } from "react";

/** Counts the parts of a review that are still loading. The function that it returns takes one off again. */
export const LoadingParts = createContext<() => () => void>(() => () => {});

/** Keeps Apply unavailable while a part of the review is not on screen yet. */
export function useHoldApply(loading: boolean) {
  const hold = useContext(LoadingParts);
  useLayoutEffect(() => (loading ? hold() : undefined), [loading, hold]);
}
