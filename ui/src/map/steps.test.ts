import { expect, test } from "vitest";
import { step } from "./steps";

test("left and right follow an arrow, and up and down stay in the column", () => {
  const corners = new Map([
    ["service", { x: 0, y: 0 }],
    ["autoscaler", { x: 0, y: 80 }],
    ["budget", { x: 0, y: 160 }],
    ["web", { x: 200, y: 70 }],
  ]);
  const edges = ["service", "autoscaler", "budget"].map((from) => ({ from, to: "web" }));
  const keys = ["ArrowRight", "ArrowLeft", "ArrowDown", "ArrowUp", "a"];
  const from = (id: string) => keys.map((key) => step(key, id, corners, edges) ?? "");
  expect(from("service")).toEqual(["web", "", "autoscaler", "", ""]);
  expect(from("web")).toEqual(["", "autoscaler", "", "", ""]);
});
