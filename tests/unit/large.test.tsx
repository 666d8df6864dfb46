// @vitest-environment jsdom
// What keeps large objects quick, by counting what is drawn and sent. `npm run bench` measures the times.
import { act, fireEvent, renderHook, screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { DraftChange, FieldView, TableView } from "../../ui/src/bindings";
import { useDraft } from "../../ui/src/editor/useDraft";
import { type FormHost, FormView } from "../../ui/src/form";
import { CodeBlock, go, NamespacePicker, preference, tablePlace } from "../../ui/src/shared";
import { TablePage } from "../../ui/src/table/TablePage";
import { choice, connection, failure, field, finding, row, table } from "./support/fixtures";
import { expectCommand, expectView } from "./support/ipc";
import { held, show } from "./support/screen";

const drawn = vi.hoisted(() => ({ notes: 0, cells: 0 }));
vi.mock("../../ui/src/form/FieldNotes", async (original) => {
  const { FieldNotes } = await original<typeof import("../../ui/src/form/FieldNotes")>();
  return { FieldNotes: (props: Parameters<typeof FieldNotes>[0]) => ++drawn.notes && FieldNotes(props) };
});
vi.mock("../../ui/src/shared/display/Values", async (original) => {
  const values = await original<typeof import("../../ui/src/shared/display/Values")>();
  const CellValue: typeof values.CellValue = (props) => {
    drawn.cells++;
    return values.CellValue(props);
  };
  return { ...values, CellValue };
});

const names = (count: number) => Array.from({ length: count }, (_, number) => `name-${number}`);
const words = (count: number) => names(count).map((id) => field("text", "", { id, value: id, removable: true }));
const list = (children: FieldView[]) => field("rows", "Words", { noun: "word", children });
const shownWords = () => [...document.querySelectorAll<HTMLInputElement>("[data-path]")].map(({ value }) => value);
const control = (label: string) => screen.getByLabelText(label);

async function showForm(only: FieldView, act: FormHost["act"] = async () => {}) {
  const host: FormHost = { connection: "lab", act, edit: vi.fn(), fix: vi.fn(), insistent: false };
  const form = (child: FieldView, sought?: string) => (
    <FormView sections={[field("group", "Basics", { children: [child] })]} {...{ host, sought }} disabled={false} />
  );
  const { user, rerender } = await show(form(only));
  return { user, redraw: (next: FieldView, sought?: string) => rerender(form(next, sought)) };
}

test("a long list is drawn a page at a time, and its search reaches every item", async () => {
  const { user } = await showForm(list(words(300)));
  expect(shownWords()).toEqual(names(20));
  await user.click(control("Next word page"));
  expect(control("word 21")).toHaveValue("name-20");
  await user.type(control("Find word"), "E-299");
  expect(shownWords()).toEqual(["name-299"]);
});

test("a field that is sought on another page is shown and focused", async () => {
  const items = words(300).with(250, field("text", "", { id: "wrong", findings: [finding("Give a word.")] }));
  const { redraw } = await showForm(list(items));
  screen.getByText("1 finding not in sight");
  redraw(list(items), "wrong");
  expect(control("word 251")).toHaveFocus();
});

test("the page follows an item that is moved or added", async () => {
  const answer = held<void>();
  const { user, redraw } = await showForm(list(words(50)), () => answer.promise);
  await user.click(control("Move word 20 down"));
  await user.click(screen.getByText("Add word"));
  redraw(list(words(51)));
  await answer.release();
  expect(control("word 51")).toHaveFocus();
  await user.click(control("Move word 41 up"));
  await waitFor(() => expect(control("Move word 40 up")).toHaveFocus());
});

test("text that the draft refused outlasts a turn of the page", async () => {
  const { user } = await showForm(list(words(50)), () => Promise.reject(failure("No.")));
  await user.type(control("word 1"), "!");
  await screen.findByRole("alert");
  await user.click(control("Next word page"));
  expect(shownWords().slice(0, 2)).toEqual(["name-0!", "name-20"]);
});

test("a change to one item draws no other again", async () => {
  const items = words(20);
  const { redraw } = await showForm(list(items));
  drawn.notes = 0;
  redraw(list(items.with(3, field("text", "", { id: "name-3", value: "changed" }))));
  // The section, the list's heading and foot, and the item.
  expect(drawn.notes).toBe(4);
});

test("a long value, stored or pasted, goes into an editor and is sent whole", async () => {
  const [long, sent] = [names(20_000).join("\n"), vi.fn()];
  const { user, redraw } = await showForm(field("multiline", "Value", { value: "ab" }), async (_, it) => sent(it));
  await user.type(control("Value"), "{ArrowLeft}");
  await user.paste(long);
  expect(sent.mock.calls).toEqual([[{ type: "input", text: `a${long}b` }]]);
  await waitFor(() => expect(document.querySelector(".cm-content")).toHaveFocus());
  redraw(field("text", "Other", { value: long, masked: true }));
  await waitFor(() => expect(document.querySelector("[data-hidden] .cm-content")).toHaveTextContent("name-0"));
  expect(document.body.textContent.length).toBeLessThan(5000);
});

test("a long text in the pane shows its start, and the rest on request", async () => {
  const { user } = await show(<CodeBlock label="content" text={names(20_000).join("\n")} />);
  expect(document.body.textContent.length).toBeLessThan(1000);
  await user.click(screen.getByRole("button", { name: "Show all 208,889 characters" }));
  await screen.findByLabelText("content");
});

test("of 2,000 suggestions few are drawn, and the keys and scrolling reach more", async () => {
  const { user } = await showForm(field("text", "Namespace", { options: names(2000).map((name) => choice(name)) }));
  const options = () => document.querySelectorAll("[role=option]");
  await user.click(control("Namespace"));
  expect(options()).toHaveLength(30);
  fireEvent.scroll(control("Suggestions"));
  expect(options()).toHaveLength(60);
  await user.keyboard("{ArrowDown>61/}{Enter}");
  expect(control("Namespace")).toHaveValue("name-60");
});

test("the picker draws few of 2,000 namespaces, and takes the one that is typed", async () => {
  expectView("watch_namespaces", () => ["a-name-199", ...names(2000)]);
  expectCommand("set_preference");
  const { user } = await show(<NamespacePicker connection="lab" />);
  await user.click(screen.getByRole("button"));
  await screen.findByText("name-0");
  expect(screen.getAllByRole("option")).toHaveLength(30);
  await user.keyboard("name-199{Enter}");
  expect(preference("namespaces/lab", [])).toEqual(["name-199"]);
});

test("texts typed while one is on its way are sent as one, in their order with other changes", async () => {
  const [first, sent] = [held<{ revision: number }>(), [] as string[]];
  expectView("watch_draft", () => ({ view: { revision: 1 }, text: { head: 0, middle: "", tail: 0 }, sections: [] }));
  expectCommand("change_draft", ({ change }) => {
    sent.push((change as { text?: string }).text ?? "undo");
    return first.promise;
  });
  const { result } = await act(async () => renderHook(() => useDraft("draft")));
  const { send, settled } = result.current.handle;
  const input = {};
  const type = (text: string) => send((): DraftChange => ({ type: "text", text }), { input });
  type("a");
  await waitFor(() => expect(sent).toEqual(["a"]));
  for (const text of ["ab", "abc"]) type(text);
  send(() => ({ type: "undo" }));
  type("x");
  await first.release({ revision: 1 });
  await settled();
  expect(sent).toEqual(["a", "abc", "undo", "x"]);
});

test("a change to one row of a table draws no other again", async () => {
  const { send } = expectView<TableView>("watch_table");
  const place = tablePlace("lab", "Pod");
  go(place, { replace: true });
  await show(<TablePage connection={connection()} place={place} />);
  const rows = () => names(10).map((name) => row(name));
  drawn.cells = 0;
  await send(table(rows()));
  const inOneRow = drawn.cells / 10;
  drawn.cells = 0;
  await send(table(rows().with(4, row("name-4", "Pending"))));
  screen.getByText("Pending");
  expect(drawn.cells).toBe(inOneRow);
});
