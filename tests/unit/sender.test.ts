// @vitest-environment jsdom
import { setImmediate as turn } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import type { DraftView } from "../../ui/src/bindings";
import { sender } from "../../ui/src/editor/sender";

const changeDraft = vi.hoisted(() => vi.fn());
vi.mock("../../ui/src/bindings", () => ({ commands: { changeDraft } }));

test("a refused key is reported only once the key before it is on screen", async () => {
  changeDraft.mockResolvedValueOnce({ revision: 1 }).mockRejectedValueOnce("Enter a whole number.");
  const { handle, show } = sender("draft");
  const type = (text: string) =>
    handle.send(() => ({ type: "field", document: 0, field: "replicas", action: { type: "input", text } }));
  const [refused, settled] = [vi.fn(), vi.fn()];
  show({ revision: 0, text: "" } as DraftView);
  type("2");
  type("2x").catch(refused);
  handle.settled().then(settled);
  await turn();
  expect([changeDraft, refused, settled].map(({ mock }) => mock.calls.length)).toEqual([2, 0, 0]);

  show({ revision: 1, text: "" } as DraftView);
  await turn();
  expect([refused.mock.calls, settled.mock.calls]).toEqual([[["Enter a whole number."]], [[1]]]);
});
