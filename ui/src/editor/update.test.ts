import { expect, test } from "vitest";
import type { DraftUpdate, DraftView, FieldUpdate, FieldView } from "../bindings";
import { updatedView } from "./update";

const whole = (middle: string) => ({ head: 0, middle, tail: 0 });
const field = (id: string, value = whole(""), children: (FieldUpdate | null)[] = []) => ({
  field: { id } as FieldView,
  value,
  children,
});
const update = (text: DraftUpdate["text"], ...sections: (FieldUpdate | null)[]) => ({
  view: {} as DraftView,
  text,
  sections,
});

test("an update changes the middle of a text, keeps the fields that it leaves out, and drops those past its end", () => {
  const fields = ["a", "b", "c"].map((id) => field(id, whole(`${id}😀z`)));
  const first = updatedView(undefined, update(whole("one two"), field("section", whole(""), fields)));
  const typed = field("b", { head: 3, middle: "y", tail: 1 });
  const second = updatedView(
    first,
    update({ head: 3, middle: "", tail: 0 }, field("section", whole(""), [null, typed])),
  );

  expect([first.text, second.text]).toEqual(["one two", "one"]);
  expect(second.sections[0]?.children.map(({ value }) => value)).toEqual(["a😀z", "b😀yz"]);
  expect(second.sections[0]?.children[0]).toBe(first.sections[0]?.children[0]);
});
