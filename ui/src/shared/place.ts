import { create } from "zustand";
import type { Link } from "../bindings";

/** Where the user is. It lives in the location's hash, so links, Back and Forward simply work. */
export interface Place {
  /** Absent on the home page. */
  connection?: string;
  /** The overview if absent. */
  page?: string;
  /** What the page shows: a kind, a draft. */
  subject?: string;
  /** The object in the detail pane. */
  object?: Link;
  params?: Record<string, string>;
}

/** Stands in a place for the connection on the pages that show several. */
export const ACROSS = "across";

export function href({ connection, page, subject, object, params }: Place): string {
  const path = [connection, page, subject].flatMap((part) => (part ? [encodeURIComponent(part)] : []));
  const query = new URLSearchParams({ ...params, ...object }).toString();
  return `#/${path.join("/")}${query && `?${query}`}`;
}

function parse(hash: string): Place {
  const [path = "", query] = hash.replace(/^#\/?/, "").split("?");
  const [connection, page, subject] = path.split("/").map((part) => decodeURIComponent(part) || undefined);
  const { kind, key, ...params } = Object.fromEntries(new URLSearchParams(query));
  return { connection, page, subject, object: kind && key ? { kind, key } : undefined, params };
}

export const usePlace = create<Place>(() => parse(location.hash));

const follow = () => usePlace.setState(parse(location.hash), true);
window.addEventListener("hashchange", follow);

export function go(place: Place | string, { replace = false } = {}) {
  const target = typeof place === "string" ? place : href(place);
  if (replace) location.replace(target);
  else location.hash = target;
  follow();
}

export const tablePlace = (connection: string, kind: string, params?: Place["params"]): Place => ({
  connection,
  page: "kind",
  subject: kind,
  params,
});

/** Opens an object's detail pane: beside the current page on the same connection, else beside its table. */
export function objectPlace(connection: string, { kind, key }: Link, from: Place = usePlace.getState()): Place {
  return { ...(from.connection === connection ? from : tablePlace(connection, kind)), object: { kind, key } };
}
