import { expect, test } from "vitest";
import { arrange, NODE } from "./layout";

test("producers stand left of their consumers, and data and a model take separate routes", () => {
  const links = [
    { from: "__proto__", to: "train", carries: "data" },
    { from: "train", to: "predict", carries: "data" },
    { from: "train", to: "predict", carries: "model" },
  ] as const;
  const { corner, route } = arrange(["predict", "train", "__proto__"], [...links]);
  for (const { from, to } of links) expect(corner(from).x + NODE.width).toBeLessThan(corner(to).x);
  expect(route(links[1])).not.toEqual(route(links[2]));
});
