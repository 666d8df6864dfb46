// @vitest-environment jsdom
import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Timeline } from "../../ui/src/bindings";
import { go, moment, useConnections } from "../../ui/src/shared";
import { RecordChanges } from "../../ui/src/timeline/recording";
import { TimelinePage } from "../../ui/src/timeline/TimelinePage";
import { connection, timeline } from "./support/fixtures";
import { expectCommand, expectView } from "./support/ipc";
import { show } from "./support/screen";

const [EARLY, LATE] = ["2030-01-01T10:00:00Z", "2030-01-01T11:00:00Z"];
const page = <TimelinePage connection={connection()} place={{ connection: "lab", page: "timeline" }} />;

test("an empty timeline claims no more than was watched", async () => {
  const view = expectView<Timeline>("watch_timeline");
  await show(page);
  const watched = [
    { kind: "Service", title: "Services", since: EARLY, gap: null },
    { kind: "Secret", title: "Secrets", since: LATE, gap: null },
    { kind: "Node", title: "Nodes", since: null, gap: "You may not list nodes." },
    { kind: null, title: "Pod shop/web", since: EARLY, gap: null },
  ];
  await view.send(timeline({ watched, droppedUntil: LATE, gaps: ["You may not list events."] }));
  const { textContent } = screen.getByRole("region", { name: "What is watched" });
  expect(textContent).toContain(`Changes to 2 kinds have been recorded since ${moment(LATE)}. 1 of 3 kinds may be`);
  expect(textContent).toContain(`Those up to ${moment(LATE)} were dropped`);
  expect(screen.getByRole("status")).toHaveTextContent("You may not list events.");
  expect(screen.getByText("Nothing known so far")).toBeVisible();
});

test("recording starts by itself, takes another kind, and can be switched off", async () => {
  useConnections.setState([connection()], true);
  go({ connection: "lab" });
  expectView("watch_timeline", () => timeline());
  expectCommand("set_preference");
  const record = expectCommand("record_changes");
  const { user } = await show(
    <>
      <RecordChanges />
      {page}
    </>,
  );
  await user.click(await screen.findByRole("button", { name: "What is watched" }));
  await user.selectOptions(screen.getByRole("combobox", { name: "Another kind" }), "Pod");
  await user.click(screen.getByRole("button", { name: "Watch" }));
  await user.click(screen.getByRole("switch", { name: "Record changes while connected" }));
  await waitFor(() => expect(record.mock.calls.map(([{ kinds }]) => kinds)).toEqual([[], ["Pod"], null]));
});
