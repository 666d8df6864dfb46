import { Channel } from "@tauri-apps/api/core";
import { create } from "zustand";
import { type CompareRequest, type CompareView, type ConnectionView, commands, type ViewId } from "../bindings";
import { useFlow } from "../change";
import { asFailure } from "../shared";

export interface Run {
  request: CompareRequest;
  view: CompareView;
  /** The opening of the source that was compared. Rendering again makes a new one. */
  session: number | undefined;
  /** Whether a change has been sent since. */
  outdated: boolean;
}

/** The latest comparison of each source. It outlives its page, so that following a link loses nothing. */
export const useRuns = create<Partial<Record<string, Run>>>(() => ({}));

const running = new Map<string, Promise<ViewId | undefined>>();

function stop(source: string) {
  running.get(source)?.then((view) => (view === undefined ? undefined : commands.closeView(view)));
  running.delete(source);
}

export function cancel(source: string) {
  stop(source);
  useRuns.setState({ [source]: undefined });
}

export function compare(source: ConnectionView, request: CompareRequest) {
  stop(source.id);
  const show = (view: CompareView) => {
    if (running.get(source.id) !== started) return;
    useRuns.setState(({ [source.id]: run }) => ({ [source.id]: run && { ...run, view } }));
    if (view.state !== "running") stop(source.id);
  };
  const view: CompareView = { state: "running", activity: "Connecting", percent: 0 };
  useRuns.setState({ [source.id]: { request, view, session: source.open?.session, outdated: false } });
  const started: Promise<ViewId | undefined> = commands
    .watchComparison(request, new Channel(show))
    .catch((thrown) => void show({ state: "failed", failure: asFailure(thrown) }));
  running.set(source.id, started);
}

// Any change may alter either side, an undo from History too.
useFlow.subscribe(({ stage }) => {
  if (!stage || !("change" in stage)) return;
  const runs = Object.entries(useRuns.getState());
  useRuns.setState(Object.fromEntries(runs.map(([source, run]) => [source, run && { ...run, outdated: true }])));
});
