// @vitest-environment jsdom
import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { Pairing } from "../../ui/src/compare/Pairing";
import { loadPreferences, useConnections } from "../../ui/src/shared";
import { connection } from "./support/fixtures";
import { show } from "./support/screen";

const files = { ...connection({ name: "Files" }), id: "files" };

async function offered() {
  useConnections.setState([files, connection({ hidden: true })], true);
  await show(<Pairing source={files} choices={{ targets: ["lab"], subfolders: [] }} run={undefined} />);
  return screen.getAllByRole("option").map((option) => option.textContent);
}

test("a hidden cluster is not offered, and the page says why there is none", async () => {
  expect(await offered()).not.toContain("Lab");
  expect(screen.getByText(/All are hidden/)).toBeVisible();
});

test("it stays on offer while it is the chosen one", async () => {
  loadPreferences({ "compare/files": JSON.stringify({ target: "lab", within: "", namespace: "", selector: "" }) });
  expect(await offered()).toContain("Lab");
});
