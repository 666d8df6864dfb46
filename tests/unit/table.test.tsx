// @vitest-environment jsdom
import { screen, waitFor, within } from "@testing-library/react";
import { Trash2 } from "lucide-react";
import { expect, test, vi } from "vitest";
import type { Action, TableQuery, TableView } from "../../ui/src/bindings";
import { go, loadPreferences, type ObjectContext, registerFeatures, tablePlace, usePlace } from "../../ui/src/shared";
import { TablePage } from "../../ui/src/table/TablePage";
import { connection, failure, freshness, MARKUP, row, table } from "./support/fixtures";
import { expectCommand, expectView } from "./support/ipc";
import { show } from "./support/screen";

const ROWS = [row("api"), row("db", "Pending"), row("web")];

/** Answers a search as Rust does, with the ticked rows that still match. */
function searched({ search, ticked }: TableQuery) {
  const rows = ROWS.filter(({ name }) => name.includes(search));
  return table(rows, {
    total: { exactly: ROWS.length },
    ticked: rows.filter(({ key }) => ticked.includes(key)),
    unticked: ticked.filter((key) => !rows.some((row) => row.key === key)),
  });
}

function showPage(on = connection()) {
  const place = tablePlace("lab", "Pod");
  go(place, { replace: true });
  return show(<TablePage connection={on} place={place} />);
}

async function showTable(answer?: (query: TableQuery) => TableView, on = connection()) {
  const { asked, send } = expectView<TableView, { query: TableQuery }>(
    "watch_table",
    answer && (({ query }) => answer(query)),
  );
  return { ...(await showPage(on)), send, query: (): TableQuery => asked.mock.lastCall?.[0].query };
}

/** Offers an action on ticked rows, and records the names that it reaches. */
function offerRemoval() {
  const removed = vi.fn();
  const runMany = (objects: ObjectContext[]) => removed(objects.map(({ name }) => name));
  const run = (object: ObjectContext) => runMany([object]);
  registerFeatures([
    { objectActions: [{ id: "delete", label: "Delete", icon: Trash2, verb: "delete", run, runMany }] },
  ]);
  return removed;
}

const texts = (role: string) => screen.getAllByRole(role).map((element) => element.textContent);
const button = (name: string) => screen.getByRole("button", { name });
const link = (name: string) => screen.getByRole("link", { name });
const tick = (name: string) => screen.getByRole("checkbox", { name: `Select ${name}` });

test("rows are drawn as they are sent, without optional columns and with markup as text", async () => {
  const { send } = await showTable(searched);
  expect(screen.getByRole("table", { name: "Pods" })).toBeVisible();
  expect(texts("columnheader")).toEqual(["Name", "Status"]);
  expect(texts("rowheader")).toEqual(["api", "db", "web"]);
  expect(within(screen.getByRole("row", { name: /db/ })).getByRole("cell", { name: "Pending" })).toBeVisible();
  await send(table([row("web", MARKUP), row(MARKUP)]));
  expect(texts("rowheader")).toEqual(["web", MARKUP]);
  expect(screen.getByRole("cell", { name: MARKUP })).toBeVisible();
  expect(screen.queryByRole("img", { name: "planted" })).toBeNull();
});

test("a heading asks for ascending, descending and then no order, and each is remembered", async () => {
  const remembered = expectCommand("set_preference");
  const { user, query } = await showTable(searched);
  for (const [order, sort] of [
    ["ascending", { column: "status", descending: false }],
    ["descending", { column: "status", descending: true }],
    [null, null],
  ]) {
    await user.click(button("Status"));
    expect(query().sort).toEqual(sort);
    expect(screen.getByRole("columnheader", { name: "Status" }).getAttribute("aria-sort")).toBe(order);
    await waitFor(() => expect(remembered).toHaveBeenLastCalledWith({ name: "sort/Pod", value: JSON.stringify(sort) }));
    expect(texts("rowheader")).toEqual(["api", "db", "web"]);
  }
});

test("a table is not called empty until it has loaded", async () => {
  const { send } = await showTable();
  expect(screen.getByRole("status")).toHaveTextContent("Loading pods…");
  await send(table([], { freshness: freshness("loading") }));
  expect(screen.getByRole("status")).toHaveTextContent("Loading pods…");
  await send(table([]));
  expect(screen.getByText("No pods yet")).toBeVisible();
  expect(screen.queryByRole("status")).toBeNull();
});

test("a search that matches nothing offers the way back", async () => {
  expectCommand("set_preference");
  const { user } = await showTable(searched);
  await user.type(screen.getByRole("searchbox", { name: "Search" }), "z");
  expect(await screen.findByText("No pods match")).toBeVisible();
  await user.click(button("Show all 3"));
  expect(screen.getByRole("searchbox", { name: "Search" })).toHaveValue("");
  expect(await screen.findAllByRole("rowheader")).toHaveLength(3);
});

test("a list that is forbidden or has failed says why, and does not look empty", async () => {
  const { send } = await showTable();
  for (const [availability, title] of [
    ["forbidden", "Not allowed"],
    ["failed", "This did not load"],
  ] as const) {
    await send(table([], { freshness: freshness(availability, { cause: `It is ${availability}.` }) }));
    expect(screen.getByText(title)).toBeVisible();
    expect(screen.getByText(`It is ${availability}.`)).toBeVisible();
    expect(screen.queryByText(/^(0|No pods yet)$/)).toBeNull();
  }
});

test("a list that is not whole gives no total and claims no absence", async () => {
  const { send } = await showTable();
  const cause = "The server went away.";
  await send(table(ROWS, { total: { atLeast: 3 }, freshness: freshness("loading") }));
  expect(screen.getByText("3+")).toBeVisible();
  await send(table(ROWS, { total: { atLeast: 3 }, freshness: freshness("failed", { cause }) }));
  expect(screen.getByText(`The rest of this list did not load. ${cause}`)).toBeVisible();
  await send(table([], { total: { atLeast: 0 }, freshness: freshness("partial", { namespaces: ["shop"] }) }));
  expect(screen.getByText("No pods in the namespaces that you may read")).toBeVisible();
});

test("a view that cannot be opened shows the failure instead of loading", async () => {
  expectCommand("watch_table", () => Promise.reject(failure("Lab is not connected.")));
  await showPage();
  expect(screen.getByText("Lab is not connected.")).toBeVisible();
  expect(screen.queryByRole("status")).toBeNull();
});

test("stale rows stay under a warning, which goes once they are current", async () => {
  const stale = freshness("stale", { since: "2020-01-01T00:00:00Z", cause: "The server does not answer." });
  const { send } = await showTable(() => table(ROWS, { freshness: stale }));
  expect(screen.getByRole("status")).toHaveTextContent(/^Not updated for \w+\. The server does not answer\.$/);
  expect(texts("rowheader")).toEqual(["api", "db", "web"]);
  await send(table(ROWS));
  expect(screen.queryByRole("status")).toBeNull();
});

test("Tab stops at one row, arrows walk the rest, and an open object follows them", async () => {
  const { user } = await showTable(searched);
  button("Status").focus();
  await user.keyboard("{Tab}{Tab}");
  expect(link("api")).toHaveFocus();
  await user.keyboard("{ArrowDown}{ArrowDown}{ArrowDown}");
  expect(link("web")).toHaveFocus();
  expect(usePlace.getState().object).toBeUndefined();
  await user.keyboard("{Enter}");
  await waitFor(() => expect(usePlace.getState().object).toEqual({ kind: "Pod", key: "shop/web" }));
  await user.keyboard("{ArrowUp}");
  expect(usePlace.getState().object).toEqual({ kind: "Pod", key: "shop/db" });
  await user.tab();
  expect(screen.getByRole("table")).not.toContainElement(document.activeElement as HTMLElement);
});

test("rows that a filter hides lose their ticks, so no action reaches them", async () => {
  const removed = offerRemoval();
  const { user } = await showTable(searched);
  await user.click(tick("all"));
  expect(screen.getByRole("toolbar", { name: "Selected rows" })).toHaveTextContent("3 selected");
  await user.type(screen.getByRole("searchbox", { name: "Search" }), "b");
  expect(await screen.findByText("2 selected")).toBeVisible();
  await user.clear(screen.getByRole("searchbox", { name: "Search" }));
  expect(await screen.findByRole("checkbox", { name: "Select api" })).not.toBeChecked();
  await user.click(button("Delete"));
  expect(removed).toHaveBeenCalledExactlyOnceWith(["db", "web"]);
  await waitFor(() => expect(screen.queryByRole("toolbar", { name: "Selected rows" })).toBeNull());
});

test("a ticked row offers what it does now, even once it has scrolled out of sight", async () => {
  const action = (offer: Action) => ({ id: offer, label: offer, icon: Trash2, offer, run() {}, runMany() {} });
  registerFeatures([{ objectActions: [action("cordon"), action("uncordon")] }]);
  const { user, send } = await showTable(() => table([{ ...row("db"), actions: ["cordon"] }]));
  await user.click(tick("db"));
  expect(button("cordon")).toBeVisible();
  await send(table([row("web")], { ticked: [{ ...row("db"), actions: ["uncordon"] }] }));
  expect(button("uncordon")).toBeVisible();
  expect(screen.queryByRole("button", { name: "cordon" })).toBeNull();
});

test("a table that fails takes its ticks with it", async () => {
  offerRemoval();
  const { user } = await showTable((query) => {
    if (query.search) throw failure("It broke.");
    return searched(query);
  });
  await user.click(tick("db"));
  expect(button("Delete")).toBeVisible();
  await user.type(screen.getByRole("searchbox", { name: "Search" }), "d");
  expect(await screen.findByText("It broke.")).toBeVisible();
  expect(screen.queryByRole("toolbar", { name: "Selected rows" })).toBeNull();
});

test("ticked rows cannot be acted on under the read-only lock", async () => {
  const removed = offerRemoval();
  const { user } = await showTable(searched, connection({ readOnly: true }));
  await user.click(tick("db"));
  await user.click(button("Delete"));
  expect(button("Delete")).toHaveAttribute("aria-disabled", "true");
  expect(removed).not.toHaveBeenCalled();
});

test("Shift ticks a range, with the pointer or the arrows", async () => {
  const { user } = await showTable(searched);
  const ticked = () => ["api", "db", "web"].filter((name) => (tick(name) as HTMLInputElement).checked);
  await user.click(tick("web"));
  await user.keyboard("{Shift>}");
  await user.click(tick("api"));
  expect(ticked()).toEqual(["api", "db", "web"]);
  await user.keyboard("{ArrowDown}");
  expect(ticked()).toEqual(["db", "web"]);
  await user.keyboard("{/Shift} ");
  expect(ticked()).toEqual(["web"]);
});

test("an action on every match reaches the rows that the window never held", async () => {
  const removed = offerRemoval();
  const all = Array.from({ length: 900 }, (_, number) => row(`web-${number}`));
  expectCommand("matching_keys", () => all.map(({ key }) => key));
  expectCommand("ticked_rows", ({ query }) => all.filter(({ key }) => (query as TableQuery).ticked.includes(key)));
  const { user } = await showTable(() => table(all.slice(0, 3), { matching: 900 }));
  await user.click(tick("all"));
  expect(await screen.findByText("900 selected")).toBeVisible();
  await user.click(tick("web-1"));
  await user.click(button("Delete"));
  const others = all.map(({ name }) => name).filter((name) => name !== "web-1");
  await waitFor(() => expect(removed).toHaveBeenCalledExactlyOnceWith(others));
});

test("an earlier release's choice of columns holds, and a hidden field column is not asked for", async () => {
  expectCommand("set_preference");
  const added = [{ id: "field:spec.priority", title: "Priority", source: "field", text: "spec.priority" }];
  loadPreferences({ "columns/Pod": '["node"]', "layout/Pod": JSON.stringify({ added }) });
  const { user, query } = await showTable(searched);
  expect(texts("columnheader")).toEqual(["Name", "Status", "Node", "Priority"]);
  expect(query().added).toEqual(added);
  await user.click(button("Columns"));
  await user.click(screen.getByRole("checkbox", { name: "Priority" }));
  await user.click(button("Move Node up"));
  expect(texts("columnheader")).toEqual(["Name", "Node", "Status"]);
  expect(query().added).toEqual([]);
  expect(
    within(screen.getByRole("row", { name: /db/ }))
      .getAllByRole("cell")
      .at(-1),
  ).toHaveTextContent("Pending");
});
