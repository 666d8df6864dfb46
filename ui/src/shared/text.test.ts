import { expect, test } from "vitest";
import { count, moment } from "./text";

test("a count groups its thousands", () => {
  expect([0, 999, 50_000].map(count)).toEqual(["0", "999", "50,000"]);
});

test("a moment is shown in local time, to the second", () => {
  const local = new Date(2026, 2, 4, 9, 41, 57);
  expect(moment(local.toISOString())).toMatch(/2026.*9.41.57/);
});

test("a moment that is none stays text", () => {
  expect(moment("soon")).toBe("soon");
});
