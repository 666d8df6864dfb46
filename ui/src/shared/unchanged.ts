import { useRef } from "react";

type Parts = Record<string, unknown>;

const isObject = (value: unknown): value is Parts => typeof value === "object" && value !== null;
const keyOf = (item: unknown) => (isObject(item) ? item.key : undefined);

/**
 * The plain data `next`, in which each part that equals its counterpart in `before` is that very object. So a memoised
 * component draws only what changed. Items that have a `key` are paired by it, others by their position.
 */
export function keepUnchanged<T>(before: unknown, next: T): T {
  if (before === next || !isObject(before) || !isObject(next)) return next;
  if (Array.isArray(before) !== Array.isArray(next)) return next;
  return (Array.isArray(before) && Array.isArray(next) ? keepItems(before, next) : keepFields(before, next)) as T;
}

function keepItems(before: unknown[], next: unknown[]) {
  let byKey: Map<unknown, unknown> | undefined;
  const items = next.map((item, at) => {
    if (keyOf(item) === keyOf(before[at])) return keepUnchanged(before[at], item);
    byKey ??= new Map(before.map((old) => [keyOf(old), old]));
    return keepUnchanged(byKey.get(keyOf(item)), item);
  });
  return items.length === before.length && items.every((item, at) => item === before[at]) ? before : items;
}

function keepFields(before: Parts, next: Parts) {
  const [names, namesBefore] = [Object.keys(next), Object.keys(before)];
  const values = names.map((name) => keepUnchanged(Object.hasOwn(before, name) ? before[name] : undefined, next[name]));
  const isSame = (name: string, at: number) => name === namesBefore[at] && values[at] === before[name];
  if (names.length === namesBefore.length && names.every(isSame)) return before;
  return Object.fromEntries(names.map((name, at) => [name, values[at]]));
}

/** Plain data that is built anew at each render, as the same object for as long as it is equal. */
export function useUnchanged<T>(value: T): T {
  const kept = useRef(value);
  kept.current = keepUnchanged(kept.current, value);
  return kept.current;
}
