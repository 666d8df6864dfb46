// Import this only from a part that is loaded lazily: it brings the chart library.
import Uplot from "uplot";
import "uplot/dist/uPlot.min.css";

export type PlotOptions = Omit<Uplot.Options, "width" | "height">;

/** A canvas knows no CSS, so each token is read when it is drawn. */
export const token = (name: string) => () => getComputedStyle(document.documentElement).getPropertyValue(name).trim();

/** The look that all axes share. */
export const plainAxis = () => ({
  stroke: token("--text-muted"),
  font: `${token("--text-xs")()} ${token("--font")()}`,
  ticks: { show: false },
});

/** Draws a chart that fills `element` and follows its size and the theme, until the returned function is called. */
export function drawPlot(element: HTMLElement, options: PlotOptions, data: Uplot.AlignedData) {
  const size = () => ({ width: element.clientWidth, height: element.clientHeight });
  const plot = new Uplot({ ...size(), ...options }, data, element);
  const resized = new ResizeObserver(() => plot.setSize(size()));
  resized.observe(element);
  const themed = new MutationObserver(() => plot.redraw());
  themed.observe(document.documentElement, { attributeFilter: ["data-theme"] });
  return () => {
    resized.disconnect();
    themed.disconnect();
    plot.destroy();
  };
}
