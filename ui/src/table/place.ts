// A table's filter and scroll position are part of the place, so each step of Back and Forward has its own.
import { type RefObject, useEffect, useLayoutEffect, useRef } from "react";
import type { Health } from "../bindings";
import { go, HEALTH_WORDS, usePlace } from "../shared";

/** Scrolling is noted once it has rested this long, or as soon as the user does something else. */
const REST = 150;

export interface Filter {
  search: string;
  health: Health | null;
}

/** Leaves out those that are empty. */
export const asParams = (values: Record<string, string | null>): Record<string, string> =>
  Object.fromEntries(Object.entries(values).flatMap(([name, value]) => (value ? [[name, value]] : [])));

function amend(edits: Record<string, string | null>) {
  const place = usePlace.getState();
  go({ ...place, params: asParams({ ...place.params, ...edits }) }, { replace: true });
}

const isHealth = (text: string | undefined): text is Health => Object.hasOwn(HEALTH_WORDS, text ?? "");

export function useFilter(): [Filter, (edits: Partial<Filter>) => void] {
  const search = usePlace(({ params }) => params?.search ?? "");
  const health = usePlace(({ params }) => params?.health);
  return [{ search, health: isHealth(health) ? health : null }, (edits) => amend({ ...edits, top: null, left: null })];
}

/** `settled` says that all the rows are there. Until then the position may be out of reach, and is tried again. */
export function useScrollPlace(scroller: RefObject<HTMLElement | null>, settled: boolean) {
  const top = usePlace(({ params }) => Number(params?.top) || 0);
  const left = usePlace(({ params }) => Number(params?.left) || 0);
  /** The position in the place that the scroller has reached, or that was taken from it. */
  const reached = useRef<string>(undefined);

  useLayoutEffect(() => {
    const element = scroller.current;
    if (!element || reached.current === `${top},${left}`) return;
    Object.assign(element, { scrollTop: top, scrollLeft: left });
    reached.current = settled || Math.abs(element.scrollTop - top) < 1 ? `${top},${left}` : undefined;
  });

  useEffect(() => {
    const element = scroller.current;
    if (!element) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let scrolledAt: string | undefined;
    const note = () => {
      const isCurrent = scrolledAt === location.hash && reached.current !== undefined;
      scrolledAt = undefined;
      const [top, left] = [Math.round(element.scrollTop), Math.round(element.scrollLeft)];
      if (!isCurrent || reached.current === `${top},${left}`) return;
      reached.current = `${top},${left}`;
      amend({ top: top ? `${top}` : null, left: left ? `${left}` : null });
    };
    const scrolled = () => {
      scrolledAt = location.hash;
      clearTimeout(timer);
      timer = setTimeout(note, REST);
    };
    const ended = new AbortController();
    const { signal } = ended;
    element.addEventListener("scroll", scrolled, { signal });
    for (const input of ["pointerdown", "keydown"]) window.addEventListener(input, note, { signal, capture: true });
    return () => {
      ended.abort();
      clearTimeout(timer);
    };
  }, [scroller]);
}
