import { expect, test } from "vitest";
import { difference } from "./difference";

const LONG = "0123456789".repeat(1000);

test.each([
  ["same", "same", undefined],
  ["", "new", { from: 0, to: 0, insert: "new" }],
  ["aa", "aaa", { from: 2, to: 2, insert: "a" }],
  [`${LONG}old${LONG}`, `${LONG}a${LONG}`, { from: 10_000, to: 10_003, insert: "a" }],
])("the change covers only what differs (%#)", (old, text, change) => {
  expect(difference(old, text)).toEqual(change);
});
