import { Channel } from "@tauri-apps/api/core";
import { useEffect } from "react";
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

/** The latest comparisons, by {@link keyOf}. Each outlives its page, so that following a link loses nothing. */
const useRuns = create<Partial<Record<string, Run>>>(() => ({}));

const running = new Map<string, Promise<ViewId | undefined>>();

export const betweenKey = (source: string) => `between/${source}`;

/** A source has one comparison of its files, and one with another connection. */
export const keyOf = ({ source, between }: CompareRequest) => (between ? betweenKey(source) : source);

function stop(key: string) {
  running.get(key)?.then((view) => (view === undefined ? undefined : commands.closeView(view)));
  running.delete(key);
}

export function cancel(key: string) {
  stop(key);
  useRuns.setState({ [key]: undefined });
}

function compare(source: ConnectionView, request: CompareRequest) {
  const key = keyOf(request);
  stop(key);
  const show = (view: CompareView) => {
    if (running.get(key) !== started) return;
    useRuns.setState(({ [key]: run }) => ({ [key]: run && { ...run, view } }));
    if (view.state !== "running") stop(key);
  };
  const view: CompareView = { state: "running", activity: "Connecting", percent: 0 };
  useRuns.setState({ [key]: { request, view, session: source.open?.session, outdated: false } });
  const started: Promise<ViewId | undefined> = commands
    .watchComparison(request, new Channel(show))
    .catch((thrown) => void show({ state: "failed", failure: asFailure(thrown) }));
  running.set(key, started);
}

/** A target that failed to open stays so until it is asked again, which this does. */
export function compareOpening(source: ConnectionView, target: ConnectionView, request: CompareRequest) {
  const begin = () => compare(source, request);
  if (!target.open && target.cause) commands.disconnect(target.id).then(begin, begin);
  else begin();
}

/** The latest comparison under this key, which is run again once it is out of date. */
export function useRun(source: ConnectionView, key: string) {
  const run = useRuns((runs) => runs[key]);
  const isChanging = useFlow(({ stage }) => !!stage);
  useEffect(() => {
    if (run && !isChanging && (run.outdated || run.session !== source.open?.session)) compare(source, run.request);
  }, [run, isChanging, source]);
  return run;
}

// Any change may alter either side, an undo from History too.
useFlow.subscribe(({ stage }) => {
  if (!stage || !("change" in stage)) return;
  const runs = Object.entries(useRuns.getState());
  useRuns.setState(Object.fromEntries(runs.map(([source, run]) => [source, run && { ...run, outdated: true }])));
});
