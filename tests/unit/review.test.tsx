// @vitest-environment jsdom
import { screen, within } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import type { ChangeProgress, Review, ReviewProgress } from "../../ui/src/bindings";
import { openReview } from "../../ui/src/change";
import { ChangeFlow } from "../../ui/src/change/ChangeFlow";
import type { ReviewHandlers } from "../../ui/src/change/flow";
import { useConnections } from "../../ui/src/shared";
import {
  change,
  changeStep,
  connection,
  failure,
  finding,
  note,
  progress,
  review,
  reviewStep,
  verdict,
} from "./support/fixtures";
import { expectCommand, expectView } from "./support/ipc";
import { held, show } from "./support/screen";

// Unless a test expects `apply_review`, a click on Apply that sends it fails the test.
async function showReview(proposed: Review | (() => Promise<Review>), handlers?: ReviewHandlers) {
  useConnections.setState([connection()], true);
  const checking = expectView<ReviewProgress | null>("watch_review_progress");
  openReview(typeof proposed === "function" ? proposed : async () => proposed, handlers);
  return { ...(await show(<ChangeFlow />)), checking };
}

function expectApply(outcome = change(), headline = "Done") {
  expectCommand("settled_change", () => outcome);
  expectCommand("change_diff", () => ({ before: "", after: "" }));
  expectView<ChangeProgress>("watch_change", () => progress(outcome, headline));
  return expectCommand("apply_review", () => outcome.id);
}

const button = (name: string) => screen.getByRole("button", { name });
const step = (name: string) => screen.getByRole("article", { name });
const canApply = () => button("Apply").getAttribute("aria-disabled") !== "true";

test("there is no Apply while the change is checked, or after the check has failed", async () => {
  const checked = held<Review>();
  const propose = vi.fn().mockRejectedValueOnce(failure("Lab does not answer.")).mockReturnValue(checked.promise);
  const { user } = await showReview(propose);
  expect(screen.getByRole("alert")).toHaveTextContent("Lab does not answer.");
  expect(screen.queryByRole("button", { name: "Apply" })).toBeNull();
  await user.click(button("Check again"));
  expect(screen.getByRole("status")).toHaveTextContent("Checking the change…");
  expect(screen.queryByRole("button", { name: "Apply" })).toBeNull();
  await checked.release(review());
  expect(screen.getByRole("dialog", { name: "Change web" })).toHaveTextContent("Lab");
  expect(canApply()).toBe(true);
});

test("a check shows how far it has come, and is cancelled only by leaving", async () => {
  const checked = held<Review>();
  const propose = vi.fn().mockReturnValueOnce(checked.promise).mockReturnValue(held<Review>().promise);
  const cancel = expectCommand("cancel_review");
  const { user, checking } = await showReview(propose);
  await checking.send({ serial: 1, text: "Reading objects: 12 of 60", percent: 10 });
  expect(screen.getByRole("dialog")).toHaveTextContent("Reading objects: 12 of 60");
  await checked.release(review());
  await user.click(button("Check again"));
  await checking.send({ serial: 2, text: "Trying steps: 1 of 60", percent: 50 });
  await user.click(button("Cancel"));
  expect(cancel.mock.calls).toEqual([[{ serial: 2 }]]);
});

test("a refused change cannot be applied until it passes a new check", async () => {
  const refusals = [finding("Too many replicas.")];
  const refused = review({
    steps: [reviewStep("Update web", { check: "refused" })],
    verdict: verdict({ outcome: "refused", headline: "Will be refused" }, note("refusal", "The quota is used up.")),
    refusals,
    blocked: "The server refuses this.",
  });
  const onRefused = vi.fn();
  const { user } = await showReview(vi.fn().mockResolvedValueOnce(refused).mockResolvedValue(review()), { onRefused });
  expect(screen.getByRole("status")).toHaveTextContent("The server refuses this.");
  expect(screen.getByRole("alert")).toHaveTextContent("Will be refused");
  expect(screen.getByRole("listitem")).toHaveTextContent("RefusedThe quota is used up.");
  expect(onRefused).toHaveBeenCalledExactlyOnceWith(refusals);
  expect(canApply()).toBe(false);
  await user.click(button("Apply"));
  await user.click(button("Check again"));
  expect(await screen.findByText("Dry run passed")).toBeVisible();
  expect(canApply()).toBe(true);
});

test("neither Apply nor Enter works until the name is typed exactly", async () => {
  const applied = expectApply();
  const { user } = await showReview(review({ namesToType: ["Lab"] }));
  const name = screen.getByRole("textbox", { name: "Type “Lab” to confirm" });
  for (const wrong of ["", "La", "lab"]) {
    await user.type(name, `${wrong}{Enter}`);
    await user.click(button("Apply"));
    expect(canApply()).toBe(false);
    await user.clear(name);
  }
  expect(applied).not.toHaveBeenCalled();
  await user.type(name, "Lab{Enter}");
  expect(applied).toHaveBeenCalledExactlyOnceWith({ review: "review-1", typed: ["Lab"] });
});

test("a name that every JavaScript object has can be typed too", async () => {
  const applied = expectApply();
  const { user } = await showReview(review({ namesToType: ["constructor"] }));
  expect(canApply()).toBe(false);
  await user.type(screen.getByRole("textbox", { name: "Type “constructor” to confirm" }), "constructor{Enter}");
  expect(applied).toHaveBeenCalledExactlyOnceWith({ review: "review-1", typed: ["constructor"] });
});

test("the verdict comes first, then the consequences, then the folded difference", async () => {
  const diff = { before: "replicas: 2\n", after: "replicas: 5\n" };
  const notes = [note("danger", "Its data is lost."), note("unchecked", "Pods are still loading.")];
  const { user } = await showReview(
    review({
      verdict: verdict({ outcome: "consequences", headline: "Applies, with these consequences" }, ...notes),
      steps: [reviewStep("Update web", { diff, lines: [1, 1], notes: [...notes, note("info", "It keeps its IP.")] })],
    }),
  );
  expect(screen.getByRole("dialog")).toHaveTextContent(
    /consequencesDangerIts data is lost\.Not checkedPods are still loading\.Update webin shop\+1−1Dry run passedDifferenceIt keeps its IP\.Check again/,
  );
  expect(canApply()).toBe(true);
  await user.click(button("Difference"));
  const difference = await screen.findByRole("textbox", { name: "Update web: difference" });
  expect(difference).toHaveTextContent(/replicas: 2.*replicas: 5/);
});

test("a long list under a note starts cut short", async () => {
  const rows = Array.from({ length: 20 }, (_, at) => [{ type: "text" as const, text: `web-${at}` }]);
  const { user } = await showReview(review({ verdict: verdict({}, { ...note("warning", "They restart."), rows }) }));
  expect(screen.getAllByRole("row")).toHaveLength(6);
  await user.click(button("Show 14 more"));
  expect(screen.getAllByRole("row")).toHaveLength(20);
});

test("taking an offer plans the change afresh, and only the new plan is applied", async () => {
  const replanned = held<Review>();
  const answered = expectCommand("answer_review", () => replanned.promise);
  const applied = expectApply();
  const { user } = await showReview(
    review({
      offers: [{ type: "instead", question: "q1", choice: "accept", text: "It is immutable.", label: "Replace it" }],
    }),
  );
  expect(screen.getByText("It is immutable.")).toBeVisible();
  await user.click(button("Replace it"));
  expect(answered).toHaveBeenCalledExactlyOnceWith({ review: "review-1", question: "q1", choice: "accept" });
  await user.click(button("Apply"));
  await replanned.release(review({ id: "review-2", steps: [reviewStep("Replace web")] }));
  expect(step("Replace web")).toBeVisible();
  await user.click(button("Apply"));
  expect(applied).toHaveBeenCalledExactlyOnceWith({ review: "review-2", typed: [] });
});

test("a clash shows every side, and sends the one that is kept", async () => {
  const answered = expectCommand("answer_review", () => review());
  const clashes = [{ question: "q1", path: "spec.replicas", base: "2", mine: "3", theirs: null, choice: null }];
  const { user } = await showReview(review({ steps: [reviewStep("Update web", { clashes })], blocked: "Choose." }));
  const clash = screen.getByRole("group", { name: "spec.replicas" });
  expect(clash).toHaveTextContent(/It was\s*2\s*Keep mine\s*3\s*Keep theirs\s*Not set/);
  await user.click(within(clash).getByRole("radio", { name: /Keep theirs/ }));
  expect(answered).toHaveBeenCalledExactlyOnceWith({ review: "review-1", question: "q1", choice: "theirs" });
});

test("a double click applies once, and the applied change is handed back", async () => {
  const [started, onApplied] = [held<string>(), vi.fn()];
  const applied = expectApply(change({ canUndo: true })).mockReturnValue(started.promise);
  const { user } = await showReview(review(), { onApplied });
  await user.dblClick(button("Apply"));
  await started.release("change-1");
  expect(applied).toHaveBeenCalledOnce();
  expect(step("Update web")).toHaveTextContent("Applied");
  expect(button("Undo")).toBeVisible();
  expect(onApplied).toHaveBeenCalledExactlyOnceWith(change({ canUndo: true }));
});

test("a change that stops halfway shows each step's outcome, and can be continued", async () => {
  const steps = [
    changeStep("Update api", "applied"),
    changeStep("Update db", "failed", "The disk is full."),
    changeStep("Update web", "pending"),
  ];
  expectApply(change({ state: "partial", steps, canUndo: true, canContinue: true }), "1 of 3 steps applied");
  const continued = expectCommand("propose_continue", () => review({ title: "The rest" }));
  const onApplied = vi.fn();
  const { user } = await showReview(review(), { onApplied });
  await user.click(button("Apply"));
  expect(await screen.findByText("1 of 3 steps applied")).toBeVisible();
  expect(step("Update api")).toHaveTextContent("Applied");
  expect(step("Update db")).toHaveTextContent("Failed");
  expect(within(step("Update db")).getByRole("alert")).toHaveTextContent("The disk is full.");
  expect(step("Update web")).toHaveTextContent("Not sent");
  expect(onApplied).not.toHaveBeenCalled();
  await user.click(button("Continue"));
  expect(continued).toHaveBeenCalledExactlyOnceWith({ change: "change-1" });
  expect(await screen.findByRole("dialog", { name: "The rest" })).toBeVisible();
});
