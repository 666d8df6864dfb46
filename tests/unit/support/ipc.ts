import type { Channel, InvokeArgs } from "@tauri-apps/api/core";
import { mockIPC } from "@tauri-apps/api/mocks";
import { act } from "@testing-library/react";
import { type Mock, vi } from "vitest";

type Args = Record<string, unknown>;

const expected = new Map<string, (args: Args) => unknown>();
let unexpected: string[] = [];
let views = 0;

// The interface catches a failed command and shows it, so throwing alone would not fail the test.
mockIPC((command: string, args?: InvokeArgs) => {
  const reply = expected.get(command);
  if (reply) return reply(args as Args);
  unexpected.push(`${command} ${JSON.stringify(args)}`);
  throw new Error(`The test did not expect the command ${command}.`);
});

/** Lets the interface call a command. The mock that it returns records the arguments. */
export function expectCommand(command: string, reply: (args: Args) => unknown = () => null): Mock {
  const mock = vi.fn(reply);
  expected.set(command, mock);
  return mock;
}

/** Lets the interface follow a live view. Without `answer`, nothing arrives until the test calls `send`. */
export function expectView<View, Question = Args>(command: string, answer?: (question: Question) => View) {
  let latest: Channel<View> | undefined;
  expectCommand("close_view");
  const asked = expectCommand(command, ({ channel, ...question }) => {
    latest = channel as Channel<View>;
    if (answer) latest.onmessage(answer(question as Question));
    return ++views;
  });
  const send = (view: View) =>
    act(async () => {
      if (!latest) throw new Error(`The interface has not called ${command}.`);
      latest.onmessage(view);
    });
  return { asked, send };
}

/** Forgets what the test expected, and fails it if anything else was called. */
export function verifyCommands() {
  const calls = unexpected;
  unexpected = [];
  expected.clear();
  if (calls.length > 0) throw new Error(`Unexpected commands:\n${calls.join("\n")}`);
}
