/** Redrawing a draft of more letters than this takes long enough to hold up the next key. */
export const LARGE_DRAFT = 10_000;

const PAUSE = 200;

let lastKey = Number.NEGATIVE_INFINITY;
window.addEventListener(
  "keydown",
  () => {
    lastKey = performance.now();
  },
  true,
);

/** Resolves once no key has been pressed for a moment. */
export async function typingPause() {
  const left = () => lastKey + PAUSE - performance.now();
  while (left() > 0) await new Promise((wake) => setTimeout(wake, left()));
}
