import { afterEach, expect, test, vi } from "vitest";
import { hasShortcutKey, shortcutLabel } from "../../ui/src/shared/keys";

afterEach(() => vi.unstubAllGlobals());

test.each([
  ["MacIntel", [false, true], "⇧⌘M"],
  ["Win32", [true, false], "Ctrl+Shift+M"],
  ["Linux x86_64", [true, false], "Ctrl+Shift+M"],
])("shortcuts on %s take its own key", (platform, taken, label) => {
  vi.stubGlobal("navigator", { platform });
  const held = [true, false].map((ctrlKey) => hasShortcutKey({ ctrlKey, metaKey: !ctrlKey }));
  expect(held).toEqual(taken);
  expect(shortcutLabel("M", { shift: true })).toBe(label);
});
