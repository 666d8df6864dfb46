import { expect, test } from "vitest";
import { arrange, lane, NODE } from "./layout";

test("no two nodes overlap, with or without an exchange", () => {
  for (let count = 1; count <= 16; count++) {
    const parties = Array.from({ length: count }, (_, id) => ({ id: `${id}`, role: "party" as const }));
    for (const nodes of [parties, [...parties, { id: "hub", role: "exchange" as const }]]) {
      const centres = [...arrange(nodes, []).values()];
      const close = centres.flatMap((a, at) =>
        centres.slice(at + 1).filter((b) => Math.abs(a.x - b.x) < NODE.width && Math.abs(a.y - b.y) < NODE.height),
      );
      expect([centres.length, close]).toEqual([nodes.length, []]);
    }
  }
});

test("the two directions of a route run apart, and outside both nodes", () => {
  const [left, right] = [
    { x: 0, y: 0 },
    { x: 500, y: 0 },
  ];
  const [[start, end], [back]] = [lane(left, right), lane(right, left)];
  expect(start.x).toBeGreaterThan(NODE.width / 2);
  expect(end.x).toBeLessThan(500 - NODE.width / 2);
  expect(back.y).toBe(-start.y);
});
