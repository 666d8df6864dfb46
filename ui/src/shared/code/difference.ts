/** Texts are compared in pieces of this length first, which is far quicker than letter by letter. */
const PIECE = 4096;

/** One change that covers all that differs, so that the cursor, folds and scroll position stay. */
export function difference(old: string, text: string) {
  if (old === text) return undefined;
  const most = Math.min(old.length, text.length);
  const from = shared(most, (start, end) => old.slice(start, end) === text.slice(start, end));
  const ending = (whole: string, start: number, end: number) => whole.slice(whole.length - end, whole.length - start);
  const tail = shared(most - from, (start, end) => ending(old, start, end) === ending(text, start, end));
  return { from, to: old.length - tail, insert: text.slice(from, text.length - tail) };
}

function shared(most: number, isSame: (start: number, end: number) => boolean) {
  let length = 0;
  for (const step of [PIECE, 1]) while (length + step <= most && isSame(length, length + step)) length += step;
  return length;
}
