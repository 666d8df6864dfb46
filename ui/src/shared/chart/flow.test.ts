import { expect, test } from "vitest";
import { arrange } from "./flow";

test("a link's start stands left of its end, and two links between the same nodes take separate routes", () => {
  const size = { width: 100, height: 40 };
  const links = [
    { from: "__proto__", to: "train" },
    { from: "train", to: "predict" },
    { from: "train", to: "predict" },
  ];
  const { corner, routes } = arrange(["predict", "train", "__proto__"], links, size, { width: 48, height: 24 });
  for (const { from, to } of links) expect(corner(from).x + size.width).toBeLessThan(corner(to).x);
  expect(routes[1]).not.toEqual(routes[2]);
});
