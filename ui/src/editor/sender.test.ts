// @vitest-environment jsdom
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { commands, type DraftView } from "../bindings";
import { sender } from "./sender";
import { LARGE_DRAFT } from "./typingPause";

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

/** A draft of this length, which answers and draws each change after 300 ms. */
function draft(length: number) {
  const [{ handle, show }, sent, input] = [sender("draft"), [] as string[], {}];
  const draw = () => show({ revision: sent.length, text: "a".repeat(length) } as DraftView);
  vi.spyOn(commands, "changeDraft").mockImplementation(async (_id, _seen, change) => {
    if (change.type === "text") sent.push(change.text);
    await new Promise((wake) => setTimeout(wake, 300));
    draw();
    return { revision: sent.length };
  });
  draw();
  const type = (text: string) => {
    window.dispatchEvent(new KeyboardEvent("keydown"));
    return handle.send(() => ({ type: "text", text }), { input });
  };
  return { handle, sent, type };
}

test.each([
  [LARGE_DRAFT, ["a", "abc"]],
  [LARGE_DRAFT + 1, ["abc"]],
])("three quick keys in a draft of %i letters are sent as %j", async (length, expected) => {
  const { sent, type } = draft(length);
  for (const text of ["a", "ab", "abc"]) {
    type(text);
    await vi.advanceTimersByTimeAsync(100);
  }
  await vi.runAllTimersAsync();
  expect(sent).toEqual(expected);
});

test("a draft has not settled while a text that follows the last answer waits for its pause", async () => {
  const { handle, type } = draft(LARGE_DRAFT + 1);
  type("a").then(() => type("ab"));
  const settled = handle.settled();
  await vi.runAllTimersAsync();
  expect(await settled).toBe(2);
});
