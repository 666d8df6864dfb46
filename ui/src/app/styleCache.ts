const SWEEP_AFTER = 20_000;

/**
 * WebKit keeps the computed styles of elements that are long gone, megabytes for each large page, until the root's
 * line height changes. So that changes a while after elements came or went. The body has its own, so nothing moves.
 * A changed style sheet frees them too, but each such change adds to WebKit's font cache.
 */
export function sweepStyleCache() {
  const { style } = document.documentElement;
  const sweep = () => {
    style.lineHeight = style.lineHeight === "20px" ? "21px" : "20px";
    watch();
  };
  const observer = new MutationObserver(() => {
    observer.disconnect();
    setTimeout(sweep, SWEEP_AFTER);
  });
  const watch = () => observer.observe(document.body, { childList: true, subtree: true });
  watch();
}
