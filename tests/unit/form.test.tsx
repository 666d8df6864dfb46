// @vitest-environment jsdom
import { screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { FieldView, FormAction } from "../../ui/src/bindings";
import { type FormHost, FormView } from "../../ui/src/form";
import { choice, failure, field, finding, MARKUP } from "./support/fixtures";
import { held, show } from "./support/screen";

/** Draws the fields as one section. `sent` collects each action with the id of its field. */
async function showForm(fields: FieldView[], more: Partial<FormHost> = {}) {
  const sent: [string, FormAction][] = [];
  const host: FormHost = {
    connection: "lab",
    act: async (id, action) => void sent.push([id(), action]),
    edit: vi.fn(),
    fix: vi.fn(),
    insistent: false,
    ...more,
  };
  const form = (children: FieldView[]) => (
    <FormView sections={[field("group", "Basics", { children })]} host={host} disabled={false} />
  );
  const { user, rerender } = await show(form(fields));
  return { user, sent, host, redraw: (next: FieldView[]) => rerender(form(next)) };
}

const textbox = (name: string) => screen.getByRole("textbox", { name });
const button = (name: string) => screen.getByRole("button", { name });
const input = (text: string) => ({ type: "input", text });

test.each([
  ["text", "web", "2"],
  ["quantity", "9007199254740993", "m"],
  ["multiline", "one\ntwo", "\n"],
] as const)("a %s field shows its value and sends the whole new text", async (widget, value, key) => {
  const { user, sent } = await showForm([field(widget, "Value", { value })]);
  expect(textbox("Value")).toHaveValue(value);
  await user.type(textbox("Value"), key);
  expect(sent).toEqual([["value", input(value + key)]]);
});

test.each([
  ["[main]\r\nmode=fast\r\n", "x", 6, "[main]x\r\nmode=fast\r\n"],
  ["a\r\nb\nc\rd", "x", 2, "a\r\nxb\nc\rd"],
  ["a\rb", "x", 3, "a\rbx"],
  ["a\r\nb\nc", "\nx", 1, "a\r\nx\r\nb\nc"],
  ["a\nb\r\nc\r\n", "{Backspace}", 2, "ab\r\nc\r\n"],
])("typing into %j keeps its line breaks", async (value, keys, at, expected) => {
  const { user, sent } = await showForm([field("text", "Value", { value })]);
  await user.type(textbox("Value"), keys, { initialSelectionStart: at, initialSelectionEnd: at });
  expect(sent.at(-1)).toEqual(["value", input(expected)]);
});

test("typed text stays until the document moves on, as by an undo", async () => {
  const answer = held<void>();
  const { user, redraw } = await showForm([field("text", "Name", { value: "web" })], { act: () => answer.promise });
  await user.type(textbox("Name"), "-2");
  await answer.release();
  expect(textbox("Name")).toHaveValue("web-2");
  redraw([field("text", "Name", { value: "shop" })]);
  expect(textbox("Name")).toHaveValue("shop");
});

test("a switch shows its default, and tick boxes and buttons send what was pressed", async () => {
  const { user, sent } = await showForm([
    field("toggle", "Enabled", { placeholder: "true" }),
    field("multiChoice", "Verbs", { options: [choice("get", true), choice("list")] }),
    field("button", "Renew"),
  ]);
  expect(screen.getByRole("switch", { name: "Enabled" })).toBeChecked();
  expect(screen.getAllByRole("checkbox", { checked: true })).toEqual([screen.getByRole("checkbox", { name: "get" })]);
  await user.click(screen.getByRole("switch", { name: "Enabled" }));
  await user.click(screen.getByRole("checkbox", { name: "list" }));
  await user.click(button("Renew"));
  expect(sent).toEqual([
    ["enabled", input("false")],
    ["verbs", input("list")],
    ["renew", input("")],
  ]);
});

test("a choice can be unset, and a variant shows its own fields", async () => {
  const { user, sent } = await showForm([
    field("choice", "Policy", { value: "Always", options: [choice("Always"), choice("Never")] }),
    field("oneOf", "Source", {
      value: "Host",
      options: [choice("Host"), choice("Claim")],
      children: [field("text", "Path", { value: "/data" })],
    }),
  ]);
  const policy = screen.getByRole("combobox", { name: "Policy" });
  expect(policy).toHaveDisplayValue("Always");
  expect(textbox("Path")).toHaveValue("/data");
  await user.selectOptions(policy, "Not set");
  await user.selectOptions(screen.getByRole("combobox", { name: "Source" }), "Claim");
  expect(sent).toEqual([
    ["policy", input("")],
    ["source", input("Claim")],
  ]);
});

test("suggestions narrow while typing and are picked by keyboard", async () => {
  const options = [choice("default"), choice("shop"), choice("shipping")];
  const { user, sent } = await showForm([field("text", "Namespace", { options })]);
  await user.type(screen.getByRole("combobox", { name: "Namespace" }), "sh");
  expect(screen.getAllByRole("option").map((option) => option.textContent)).toEqual(["shop", "shipping"]);
  await user.keyboard("{ArrowDown}{ArrowDown}{Enter}");
  expect(sent.at(-1)).toEqual(["namespace", input("shipping")]);
  expect(screen.queryByRole("listbox")).toBeNull();
});

test("a JSON field shows its text and sends what is pasted", async () => {
  const { user, sent } = await showForm([field("json", "Patch", { value: '{"a": 1}' })]);
  const editor = await screen.findByRole("textbox", { name: "Patch" });
  expect(editor).toHaveTextContent('{"a": 1}');
  editor.focus();
  await user.keyboard("{Control>}a{/Control}");
  await user.paste("[2]");
  expect(sent).toEqual([["patch", input("[2]")]]);
});

test("a read-only JSON field takes no input", async () => {
  const { user, sent } = await showForm([field("json", "Patch", { value: "[1]", readOnly: true })]);
  const editor = await screen.findByRole("textbox", { name: "Patch" });
  editor.focus();
  await user.paste("[2]");
  expect([editor.textContent, sent]).toEqual(["[1]", []]);
});

test.each(["list", "rows"] as const)("items of a %s field are moved, removed and added", async (widget) => {
  const children = ["a", "b"].map((value) => field("text", "", { id: value, value, removable: true }));
  const { user, sent } = await showForm([field(widget, "Arguments", { noun: "argument", children })]);
  expect(textbox("argument 2")).toHaveValue("b");
  await user.click(button("Remove argument 1"));
  await user.click(button("Add argument"));
  await user.click(button("Move argument 1 up"));
  await user.click(button("Move argument 1 down"));
  expect(sent).toEqual([
    ["a", { type: "remove" }],
    ["arguments", { type: "add" }],
    ["b", { type: "raise" }],
  ]);
});

test("a map's key is renamed only when the user leaves it", async () => {
  const children = [field("text", "app", { value: "web", removable: true })];
  const { user, sent } = await showForm([field("map", "Labels", { noun: "label", children })]);
  expect(textbox("label app")).toHaveValue("web");
  await user.type(textbox("Key of label app"), "-name");
  expect(sent).toEqual([]);
  await user.tab();
  expect(sent).toEqual([["app", { type: "rename", key: "app-name" }]]);
});

test("an optional group is added when absent and removed when stated", async () => {
  const { user, sent } = await showForm([
    field("optional", "Probe"),
    field("optional", "Limits", { children: [field("quantity", "CPU", { value: "1" })] }),
  ]);
  await user.click(button("Add Probe"));
  await user.click(button("Remove Limits"));
  expect(sent).toEqual([
    ["probe", { type: "add" }],
    ["limits", { type: "remove" }],
  ]);
});

test("findings describe their own field, even a rare one, and offer their fix", async () => {
  const error = finding("Use `web` instead.", { fix: { label: "Lower the case", edits: [] } });
  const { user, host } = await showForm([
    field("text", "Name", { value: "Web", findings: [error] }),
    field("text", "Image", { rare: true, findings: [finding("Pin a tag.", { severity: "warning" })] }),
    field("text", "Owner"),
  ]);
  expect(textbox("Name")).toBeInvalid();
  expect(textbox("Name")).toHaveAccessibleDescription(/^Use web instead\./);
  expect(textbox("Image")).toBeValid();
  expect(textbox("Image")).toHaveAccessibleDescription("Pin a tag.");
  expect(textbox("Owner")).not.toHaveAccessibleDescription();
  await user.click(button("Lower the case"));
  expect(host.fix).toHaveBeenCalledExactlyOnceWith(error);
});

test("an empty required field is marked as wrong only once the user has left it", async () => {
  const { user } = await showForm([field("text", "Name", { required: true, findings: [finding("Give a name.")] })]);
  expect(textbox("Name")).toHaveFocus();
  expect(textbox("Name")).toBeValid();
  await user.tab();
  expect(textbox("Name")).toBeInvalid();
  expect(textbox("Name")).toHaveAccessibleDescription("Give a name.");
});

test("text that the draft refuses stays in its field with the reason", async () => {
  const act = () => Promise.reject(failure("Not a number."));
  const { user } = await showForm([field("text", "Replicas", { value: "3" })], { act });
  await user.type(textbox("Replicas"), "x");
  expect(await screen.findByRole("alert")).toHaveTextContent("Not a number.");
  await user.tab();
  expect(textbox("Replicas")).toHaveValue("3x");
  expect(textbox("Replicas")).toBeInvalid();
});

test("secrets are hidden until each is asked for", async () => {
  const { user, sent } = await showForm([
    field("password", "Token", { value: "hunter2", masked: true }),
    field("multiline", "Key", { value: "one\ntwo", masked: true }),
  ]);
  // A password input has no role, and a text area is masked by a style on this attribute.
  const token = screen.getByLabelText("Token");
  expect(token).toHaveAttribute("type", "password");
  await user.click(button("Show Token"));
  expect(textbox("Token")).toHaveValue("hunter2");
  expect(textbox("Key")).toHaveAttribute("data-hidden");
  await user.click(button("Hide Token"));
  await user.click(button("Generate Token"));
  expect(token).toHaveAttribute("type", "password");
  expect(sent).toEqual([["token", input(expect.stringMatching(/^[a-zA-Z0-9]{26}$/))]]);
});

test("a closed card's summary leaves out its secrets", async () => {
  const children = [field("text", "User", { value: "ada" }), field("text", "Pass", { value: "hunter2", masked: true })];
  const cards = ["a", "b", "c", "d"].map((label) => field("group", label, { children }));
  await showForm([field("list", "Logins", { noun: "login", children: cards })]);
  expect(screen.getAllByRole("button", { name: /ada/, expanded: false })).toHaveLength(4);
  expect(document.body.innerHTML).not.toContain("hunter2");
});

test("markup in values, notes and findings stays text", async () => {
  await showForm([
    field("text", "Name", { value: MARKUP, note: MARKUP, findings: [finding(`${MARKUP} or \`${MARKUP}\``)] }),
    field("notice", MARKUP),
  ]);
  const section = within(screen.getByRole("region", { name: "Basics" }));
  expect(textbox("Name")).toHaveValue(MARKUP);
  expect(textbox("Name")).toHaveAccessibleDescription(`${MARKUP} or ${MARKUP} ${MARKUP}`);
  expect(section.getByRole("status")).toHaveTextContent(MARKUP);
  expect(section.queryByRole("img", { name: "planted" })).toBeNull();
});
