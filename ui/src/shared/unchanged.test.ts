import { expect, test } from "vitest";
import { keepUnchanged } from "./unchanged";

const row = (key: string, text = "") => ({ key, cells: [{ text }] });

test("equal data is the object from before", () => {
  const before = { rows: [row("a")], note: null };
  expect(keepUnchanged(before, structuredClone(before))).toBe(before);
});

test("rows that only moved are kept, and changed ones are not", () => {
  const before = [row("b"), row("c"), row("d")];
  const next = [row("a"), row("b"), row("c", "changed"), row("d")];
  const kept = keepUnchanged(before, next);
  expect(kept).toEqual(next);
  expect(kept.map((own) => before.indexOf(own))).toEqual([-1, 0, -1, 2]);
});

test.each([
  [{ a: 1, b: 2 }, { a: 1 }],
  [
    { a: 1, b: 2 },
    { b: 2, a: 1 },
  ],
  [{ a: null }, { b: null }],
  [[1, 2], [1]],
  [[], {}],
  [{}, JSON.parse('{"__proto__": {"a": 1}, "constructor": {}}')],
])("after %j, the data is still %j", (before, next) => {
  expect(JSON.stringify(keepUnchanged(before, next))).toBe(JSON.stringify(next));
});
