import { expect, test } from "vitest";
import { age, count, moment } from "./text";

test("a time to come reads as what is left, unless a clock is just a little ahead", () => {
  const now = Date.parse("2026-03-01T00:00:05Z");
  const times = ["2026-03-31T00:00:00Z", "2026-03-01T00:00:30Z", "2026-02-26T00:00:00Z"];
  expect(times.map((time) => age(time, now))).toEqual(["in 30d", "0s", "3d"]);
});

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
