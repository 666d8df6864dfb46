const LINE_BREAK = /\r\n|\r|\n/g;

/** The text as a text area or an editor holds it: they turn every line break into `\n`. */
export function withPlainBreaks(text: string) {
  return text.includes("\r") ? text.replace(LINE_BREAK, "\n") : text;
}

/** Gives `edited`, which comes from such a control, the line breaks of `original`. New lines end as its first does. */
export function withBreaksOf(original: string, edited: string) {
  if (!original.includes("\r")) return edited;
  const breaks = original.match(LINE_BREAK) ?? [];
  const before = original.split(LINE_BREAK);
  const after = edited.split(LINE_BREAK);
  const added = after.length - before.length;
  const firstChanged = after.findIndex((line, index) => line !== before[index]);
  const lineBreak = (index: number) => {
    if (firstChanged < 0 || index < firstChanged) return breaks[index] ?? breaks[0];
    return (index - added >= firstChanged && breaks[index - added]) || breaks[0];
  };
  return after.map((line, index) => (index < after.length - 1 ? line + lineBreak(index) : line)).join("");
}
