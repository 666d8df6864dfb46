const SWEEP_EVERY = 20_000;

/**
 * WebKit keeps the computed styles of elements that are long gone, megabytes for each large page, until a style sheet
 * changes. So one changes now and then.
 */
export function sweepStyleCache() {
  const sheet = document.head.appendChild(document.createElement("style"));
  setInterval(() => sheet.replaceChildren("nothing {}"), SWEEP_EVERY);
}
