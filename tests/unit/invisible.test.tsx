// @vitest-environment jsdom
import { screen } from "@testing-library/react";
import { expect, onTestFinished, test } from "vitest";
import { marked, markInvisible } from "../../ui/src/shared";
import { show } from "./support/screen";

test("what hides or reorders gets a mark, while scripts and emoji stay", () => {
  expect(marked("a\u202eb\u200b\u{e0041}\r\x1b")).toBe("a‹U+202E›b‹U+200B›‹U+E0041›‹U+000D›‹U+001B›");
  for (const text of ["a\tb\r\n", "שלום 港", "⚠\ufe0f 👩🏽\u200d🚀"]) expect(marked(text)).toBe(text);
});

test("all that is drawn is marked as it changes, and what the user edits or picks keeps its value", async () => {
  onTestFinished(markInvisible(document.body));
  const page = (text: string) => (
    <>
      <p title={text}>{text}</p>
      <textarea value={text} readOnly />
      <select>
        <option key={text}>{text}</option>
      </select>
    </>
  );
  const { rerender } = await show(page("a\u202e"));
  expect(screen.getByTitle("a‹U+202E›")).toHaveTextContent("a‹U+202E›");
  rerender(page("b\u200b"));
  expect(await screen.findByTitle("b‹U+200B›")).toHaveTextContent("b‹U+200B›");
  expect(screen.getByRole("textbox")).toHaveValue("b\u200b");
  expect(screen.getByRole("option", { name: "b‹U+200B›" })).toHaveValue("b\u200b");
});
