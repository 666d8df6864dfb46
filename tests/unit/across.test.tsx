// @vitest-environment jsdom
import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { AttentionPage } from "../../ui/src/across/AttentionPage";
import type { AcrossAttention, ConnectionGap } from "../../ui/src/bindings";
import { connection, MARKUP } from "./support/fixtures";
import { expectCommand, expectView } from "./support/ipc";
import { show } from "./support/screen";

const gap = (cause: ConnectionGap["cause"]): ConnectionGap => ({ connection: "lab", name: "Lab", cause, why: MARKUP });

test("nothing is said to be well until every connection has been read", async () => {
  const { send } = expectView<AcrossAttention>("watch_attention_across");
  const reconnect = expectCommand("reconnect");
  const { user, rerender } = await show(<AttentionPage connections={[connection()]} />);
  const allClear = () => screen.queryByText("Nothing needs attention");

  await send({ problems: [], total: { atLeast: 0 }, gaps: [gap("waiting")] });
  expect(screen.getByText(/Still waiting for/)).toHaveTextContent("Lab");
  expect(allClear()).toBeNull();

  await send({ problems: [], total: { atLeast: 0 }, gaps: [gap("unavailable")] });
  expect(screen.getByRole("region", { name: "Connections that are missing" })).toHaveTextContent(MARKUP);
  expect(allClear()).toBeNull();
  await user.click(screen.getByRole("button", { name: "Try again: Lab" }));
  expect(reconnect).toHaveBeenCalledWith({ connection: "lab" });

  await send({ problems: [], total: { exactly: 0 }, gaps: [] });
  expect(allClear()).toBeVisible();
  rerender(<AttentionPage connections={[connection(), { ...connection(), id: "other" }]} />);
  expect(allClear()).toBeNull();
});
