/** Gives the focus to the page's heading, from where Tab goes on into the page. */
export function focusPage() {
  document.querySelector<HTMLElement>("main h1")?.focus({ preventScroll: true });
}

export const isFocusLost = () => document.activeElement === document.body;

/** Moves the focus to the next part of the window, or with -1 to the one before. Parts are marked `data-part`. */
export function focusNextPart(step: 1 | -1) {
  if (document.querySelector("[role=dialog]")) return;
  const parts = [...document.querySelectorAll<HTMLElement>("[data-part]")];
  const current = parts.findLastIndex((part) => part.contains(document.activeElement));
  const next = parts.at((current + step) % parts.length);
  const entries = ["[aria-current]", "h1", "a, button"].map((entry) => next?.querySelector<HTMLElement>(entry));
  (entries.find(Boolean) ?? next)?.focus();
}
