import "@testing-library/jest-dom/vitest";
import { act, cleanup, configure, render } from "@testing-library/react";
import { userEvent } from "@testing-library/user-event";
import { Tooltip } from "radix-ui";
import type { ReactNode } from "react";
import { afterEach, beforeEach, vi } from "vitest";
import { go, loadPreferences, registerFeatures, useConnections } from "../../../ui/src/shared";
import { verifyCommands } from "./ipc";

// A wait ends as soon as its condition holds. These limits only spare a busy machine false failures.
configure({ asyncUtilTimeout: 10_000 });
vi.setConfig({ testTimeout: 30_000 });

// jsdom lays nothing out, but the table draws only the rows that fit, and CodeMirror measures its text.
vi.spyOn(Element.prototype, "clientHeight", "get").mockReturnValue(640);
Element.prototype.scrollIntoView = () => {};
Range.prototype.getClientRects = () => document.body.getClientRects();
Range.prototype.getBoundingClientRect = () => document.body.getBoundingClientRect();
vi.stubGlobal(
  "ResizeObserver",
  class {
    observe() {}
    unobserve() {}
    disconnect() {}
  },
);
// A field is looked up by a quoted attribute, where only these two characters need escaping.
vi.stubGlobal("CSS", { escape: (text: string) => text.replace(/["\\]/g, "\\$&") });

beforeEach(() => {
  registerFeatures([]);
  loadPreferences({});
  useConnections.setState([], true);
  go({}, { replace: true });
});

afterEach(async () => {
  // Unmounting closes live views, and those commands still belong to this test.
  await act(async () => cleanup());
  verifyCommands();
});

/**
 * Draws a part of the interface as the app's frame would, and waits for the answers that are ready.
 * The answer to a user's action is drawn later, so look for it with `findBy` or `waitFor`.
 */
export async function show(part: ReactNode) {
  const view = await act(async () => render(part, { wrapper: Tooltip.Provider }));
  return { user: userEvent.setup({ delay: null }), ...view };
}

/** An answer that comes when the test says so. */
export function held<T>() {
  let resolve: (value: T) => void;
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, release: (value: T) => act(async () => resolve(value)) };
}
