import { Channel } from "@tauri-apps/api/core";
import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { create } from "zustand";
import { commands, type FailedView, type Failure, type ViewId } from "../bindings";
import { asFailure } from "./failure";
import { keepUnchanged } from "./unchanged";

export interface Answer<T> {
  /** The latest answer. It stays while the next is on its way, so that nothing flickers. */
  value: T | undefined;
  failure: Failure | undefined;
  /** True until there is an answer to the current arguments. */
  pending: boolean;
}

type Ask<A extends unknown[], T> = (
  args: A,
  deliver: (value: T) => void,
  fail: (thrown: unknown) => void,
) => Promise<() => void>;

/** Asks again whenever the arguments differ by value, and drops what earlier ones still deliver. */
function useAnswer<A extends unknown[], T>(args: A | null, ask: Ask<A, T>): Answer<T> {
  const question = args && JSON.stringify(args);
  const [answer, setAnswer] = useState<{ question?: string; value?: T; failure?: Failure }>({});
  const start = useEffectEvent((deliver: (value: T) => void, fail: (thrown: unknown) => void) =>
    ask(args as A, deliver, fail),
  );
  useEffect(() => {
    if (question === null) return;
    let current = true;
    const fail = (thrown: unknown) => {
      if (current) setAnswer({ question, failure: asFailure(thrown) });
      // A value that was still on its way must not cover the failure.
      current = false;
    };
    let value: T | undefined;
    const deliver = (next: T) => {
      if (!current) return;
      value = keepUnchanged(value, next);
      setAnswer({ question, value });
    };
    const asked = start(deliver, fail);
    asked.catch(fail);
    return () => {
      current = false;
      asked.then((stop) => stop(), ignore);
    };
  }, [question]);
  return { value: answer.value, failure: answer.failure, pending: question !== null && answer.question !== question };
}

const ignore = () => {};

const useFailedViews = create<FailedView[]>(() => []);

export function followFailedViews(announce: (failure: Failure) => void) {
  const update = (all: FailedView[]) => {
    const fresh = all.find(({ view }) => !useFailedViews.getState().some((known) => known.view === view));
    useFailedViews.setState(all, true);
    if (fresh) announce(fresh.failure);
  };
  return commands.watchFailedViews(new Channel(update));
}

/** Follows a live view: `useLive(commands.watchTable, [connection, query])`. With null, it waits. */
export function useLive<A extends unknown[], T>(
  watch: (...args: [...A, Channel<T>]) => Promise<ViewId>,
  args: [...A] | null,
): Answer<T> {
  return useLiveUpdates<A, T, T>(watch, args, (_, whole) => whole);
}

/** As `useLive`, for a view that sends only what has changed. */
export function useLiveUpdates<A extends unknown[], U, T>(
  watch: (...args: [...A, Channel<U>]) => Promise<ViewId>,
  args: [...A] | null,
  apply: (before: T | undefined, update: U) => T,
): Answer<T> {
  return useAnswer<A, T>(args, async (args, deliver, fail) => {
    let value: T | undefined;
    const receive = (update: U) => {
      value = apply(value, update);
      deliver(value);
    };
    const view = await watch(...args, new Channel(receive));
    const check = (all: FailedView[]) => {
      const failed = all.find((own) => own.view === view);
      if (failed) fail(failed.failure);
    };
    check(useFailedViews.getState());
    const unsubscribe = useFailedViews.subscribe(check);
    return () => {
      unsubscribe();
      commands.closeView(view);
    };
  });
}

/** Calls a command that only reads: `useQuery(commands.preview, [draft, revision])`. With null, it waits. */
export function useQuery<A extends unknown[], T>(command: (...args: A) => Promise<T>, args: [...A] | null): Answer<T> {
  return useAnswer<A, T>(args, async (args, deliver) => {
    deliver(await command(...args));
    return ignore;
  });
}

/** Work that the user starts, with its progress and its failure to show in place. */
export function useAction() {
  const [state, setState] = useState<{ busy: boolean; failure?: Failure }>({ busy: false });
  const run = useCallback(async (work: () => Promise<unknown>) => {
    setState({ busy: true });
    try {
      await work();
      setState({ busy: false });
    } catch (thrown) {
      setState({ busy: false, failure: asFailure(thrown) });
    }
  }, []);
  return { ...state, run };
}
