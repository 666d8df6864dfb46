const SWEEP_AFTER = 20_000;

/**
 * WebKit keeps the computed styles of elements that are long gone, megabytes for each large page, until a style sheet
 * changes. So one changes a while after elements came or went, and only then: each change also restyles the window and
 * adds to WebKit's font cache.
 */
export function sweepStyleCache() {
  const sheet = document.head.appendChild(document.createElement("style"));
  const sweep = () => {
    sheet.replaceChildren("nothing {}");
    observer.observe(document.body, { childList: true, subtree: true });
  };
  const observer = new MutationObserver(() => {
    observer.disconnect();
    setTimeout(sweep, SWEEP_AFTER);
  });
  sweep();
}
