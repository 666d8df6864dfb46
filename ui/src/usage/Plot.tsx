import { useEffect, useRef } from "react";
import type Uplot from "uplot";
import type { UsageChart } from "../bindings";
import { drawPlot, type PlotOptions, plainAxis, token } from "../shared/chart/plot";
import styles from "./usage.module.css";

interface PlotProps {
  chart: UsageChart;
  onPoint: (position: number | null) => void;
}

export default function Plot({ chart, onPoint }: PlotProps) {
  const frame = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = frame.current;
    if (!element) return;
    const data: Uplot.AlignedData = [
      chart.points.map(({ time }) => time),
      chart.points.map(({ level }) => level?.value ?? null),
    ];
    const erase = drawPlot(element, options(chart, onPoint), data);
    return () => {
      erase();
      onPoint(null);
    };
  }, [chart, onPoint]);
  return <div ref={frame} className={styles.canvas} role="img" aria-label={describe(chart)} />;
}

function describe({ title, points }: UsageChart) {
  const levels = points.flatMap(({ level }) => level ?? []).toSorted((a, b) => (a.value ?? 0) - (b.value ?? 0));
  return `${title} in the recent past, from ${levels[0]?.text} to ${levels.at(-1)?.text}`;
}

const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: "short" });

function options({ span, unit, requested, points }: UsageChart, onPoint: PlotProps["onPoint"]) {
  const mark = requested?.value ?? 0;
  const axis = plainAxis();
  return {
    legend: { show: false },
    padding: [8, 24, 0, 0],
    cursor: { y: false, drag: { x: false, y: false } },
    scales: { x: { range: span }, y: { range: (_plot, _least, most) => [0, Math.max(most, mark) * 1.15 || 1] } },
    axes: [
      {
        ...axis,
        size: 22,
        space: 80,
        incrs: [60, 120, 300, 600, 900],
        grid: { show: false },
        values: (_plot, times) => times.map((time) => CLOCK.format(time * 1000)),
      },
      {
        ...axis,
        size: 68,
        space: 24,
        grid: { stroke: token("--border"), width: 1 },
        values: (_plot, amounts) =>
          amounts.map((amount) => (amount ? `${amount} ${amount === 1 ? unit.replace(/s$/, "") : unit}` : "0")),
      },
    ],
    series: [
      {},
      {
        stroke: token("--accent"),
        fill: () => `${token("--accent-fill")()}22`,
        width: 1.5,
        points: { show: points.length < 8, size: 5, fill: token("--accent") },
      },
    ],
    hooks: { setCursor: [(plot) => onPoint(plot.cursor.idx ?? null)], draw: [(plot) => mark && drawMark(plot, mark)] },
  } satisfies PlotOptions;
}

function drawMark(plot: Uplot, value: number) {
  const { ctx: canvas, bbox } = plot;
  const height = Math.round(plot.valToPos(value, "y", true));
  canvas.save();
  canvas.strokeStyle = token("--text-muted")();
  canvas.lineWidth = devicePixelRatio;
  canvas.setLineDash([4 * devicePixelRatio, 3 * devicePixelRatio]);
  canvas.beginPath();
  canvas.moveTo(bbox.left, height);
  canvas.lineTo(bbox.left + bbox.width, height);
  canvas.stroke();
  canvas.restore();
}
