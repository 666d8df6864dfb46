import { create } from "zustand";
import { age, moment } from "../text";

// One clock for every age on screen; each draws again only when its own text changes.
const useNow = create(() => Date.now());
setInterval(() => useNow.setState(Date.now(), true), 1000);

export function Age({ time }: { time: string }) {
  const text = useNow((now) => age(time, now));
  return (
    <time dateTime={time} title={moment(time)}>
      {text}
    </time>
  );
}
