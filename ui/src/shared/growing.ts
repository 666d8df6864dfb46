import { type UIEvent, useState } from "react";

const STEP = 30;
/** How near to its end, in pixels, a list is scrolled before it grows. */
const NEAR = 200;

/** How much of a long list of choices to draw: more as it is scrolled, and few again once `search` changes. */
export function useGrowingList(search: string) {
  const [grown, setGrown] = useState({ search, length: STEP });
  if (grown.search !== search) setGrown({ search, length: STEP });
  const onScroll = ({ currentTarget: { scrollHeight, scrollTop, clientHeight } }: UIEvent<HTMLElement>) => {
    if (scrollHeight - scrollTop - clientHeight < NEAR) setGrown({ search, length: grown.length + STEP });
  };
  return { length: grown.length, onScroll };
}
