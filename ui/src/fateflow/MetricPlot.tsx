import { useEffect, useEffectEvent, useRef } from "react";
import type { MetricChart } from "../bindings";
import { drawPlot, type PlotOptions, plainAxis, token } from "../shared/chart/plot";
import { colourOf, describe, shortly } from "./curves";
import styles from "./fateflow.module.css";

interface Props {
  chart: MetricChart;
  onPoint: (position: number | null) => void;
}

const WHOLE_STEPS = [1, 10, 100, 1e3, 1e4, 1e5, 1e6].flatMap((power) => [power, 2 * power, 5 * power]);

export default function MetricPlot({ chart, onPoint }: Props) {
  const frame = useRef<HTMLDivElement>(null);
  const draw = useEffectEvent((element: HTMLElement) =>
    drawPlot(element, options(chart, onPoint), [chart.steps.map(Number), ...chart.curves.map(({ values }) => values)]),
  );
  // Each update of the job brings a new object, mostly with the same points.
  const points = JSON.stringify(chart);
  useEffect(() => (points && frame.current ? draw(frame.current) : undefined), [points]);
  return <div ref={frame} className={styles.canvas} role="img" aria-label={describe(chart)} />;
}

function options({ steps, curves }: MetricChart, onPoint: Props["onPoint"]): PlotOptions {
  const axis = { ...plainAxis(), values: (_plot: unknown, ticks: number[]) => ticks.map(shortly) };
  return {
    legend: { show: false },
    padding: [8, 16, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { x: { time: false } },
    axes: [
      { ...axis, size: 22, grid: { show: false }, ...(steps.every(Number.isInteger) && { incrs: WHOLE_STEPS }) },
      { ...axis, size: 56, space: 28, grid: { stroke: token("--border"), width: 1 } },
    ],
    series: [
      {},
      ...curves.map((_, position) => {
        const colour = token(colourOf(position));
        return { stroke: colour, width: 1.5, points: { show: steps.length < 20, size: 5, fill: colour } };
      }),
    ],
    hooks: { setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)] },
  };
}
