import type { Count } from "../bindings";

// Each call of toLocaleString builds a formatter, whose native memory the garbage collector does not count.
const NUMBERS = new Intl.NumberFormat("en");
const MOMENTS = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });

export const count = (number: number) => NUMBERS.format(number);

/** How many have been seen, which may not be all. */
export const seen = (total: Count) => total.exactly ?? total.atLeast;

/** "250", or "250+" where there may be more. */
export const tally = (total: Count) =>
  total.exactly === undefined ? `${count(total.atLeast)}+` : count(total.exactly);

/** Dates in some languages come with direction marks, which would be shown like those in a cluster's text. */
const withoutDirection = (date: string) => date.replace(/\p{Bidi_Control}/gu, "");

/** The local date and time, or the text itself if it names none. */
export function moment(time: string) {
  const parsed = Date.parse(time);
  return Number.isNaN(parsed) ? time : withoutDirection(MOMENTS.format(parsed));
}

export const plural = (number: number, one: string, many = `${one}s`) =>
  `${count(number)} ${number === 1 ? one : many}`;

const UNITS = [
  [365 * 86_400, "y"],
  [86_400, "d"],
  [3600, "h"],
  [60, "m"],
] as const;

/** `45s`, `12m`, `in 30d`: as in kubectl, a unit is used from twice its length. */
export function age(time: string, now: number): string {
  const passed = Math.floor((now - Date.parse(time)) / 1000);
  // Clocks differ, so a time less than a minute ahead counts as now. The same minute keeps 30 days from reading as 29.
  return passed <= -60 ? `in ${duration(59 - passed)}` : duration(Math.max(0, passed));
}

function duration(seconds: number): string {
  const [length, unit] = UNITS.find(([length]) => seconds >= 2 * length) ?? [1, "s"];
  return `${Math.floor(seconds / length)}${unit}`;
}
