const CONTROLS = "input:not([role=searchbox]), select, textarea, [contenteditable]";

/** Moves the keyboard to the first control of the field with this id, or else of `root` itself. */
export function focusWithin(root: Element | null | undefined, id?: string) {
  const field = id === undefined ? root : root?.querySelector(`[data-field="${CSS.escape(id)}"]`);
  const control = field?.querySelector<HTMLElement>(CONTROLS) ?? field?.querySelector("button");
  control?.focus();
  return { field, control };
}
