import type { MetricChart } from "../bindings";

const COLOURS = ["--accent", "--colour-pink", "--healthy", "--warning", "--colour-violet", "--neutral"];
const DIGITS = new Intl.NumberFormat("en", { maximumSignificantDigits: 4, useGrouping: false });

/** The token of a chart's curve at this position. */
export const colourOf = (position: number) => COLOURS[position % COLOURS.length] ?? "--accent";

export const shortly = (value: number | null | undefined) => (value == null ? "not a number" : DIGITS.format(value));

/** A chart in words. */
export function describe({ title, curves }: MetricChart) {
  const ranges = curves.map(({ name, values }) => `${name} from ${shortly(values[0])} to ${shortly(values.at(-1))}`);
  return `${title}: ${ranges.map((range) => range.trim()).join("; ")}`;
}
