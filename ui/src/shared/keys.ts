// On macOS shortcuts take Command. Control keeps its meanings in text there, such as Ctrl+K to cut to the line's end.
const isMac = () => navigator.platform.startsWith("Mac");

/** Whether the key that makes a shortcut on this system is held. */
export const hasShortcutKey = (event: { ctrlKey: boolean; metaKey: boolean }) =>
  isMac() ? event.metaKey : event.ctrlKey;

/** A shortcut as this system writes it, such as "Ctrl+Shift+M" or "⇧⌘M". */
export const shortcutLabel = (key: string, { shift = false } = {}) =>
  isMac() ? `${shift ? "⇧" : ""}⌘${key}` : `Ctrl+${shift ? "Shift+" : ""}${key}`;
