import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { LogRecord, LogRow, LogView } from "../bindings";
import { numbered } from "../shared";
import styles from "./dock.module.css";

const LINE_HEIGHT = 18;
/** Lines fetched beyond each edge, so that scrolling does not outrun them. */
const MARGIN = 30;
const SOURCE_COLOURS = ["blue", "teal", "violet", "amber", "pink", "green"];

export interface Sight {
  first: number;
  rows: number;
  atEnd: boolean;
}

interface LogLinesProps {
  view: LogView;
  following: boolean;
  times: boolean;
  wrap: boolean;
  /** Whether JSON lines are shown as level, time and message. */
  formatted: boolean;
  /** Whether lines may come from several pods. */
  pods: boolean;
  onSight: (sight: Sight) => void;
  /** Shown when there is no line. */
  children: ReactNode;
}

/** Scrolls over all the lines, though only those in sight are here. The others count as one row each, even if they wrap. */
export function LogLines({ view, following, times, wrap, formatted, pods, onSight, children }: LogLinesProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const block = useRef<HTMLDivElement>(null);
  /** The line at the upper edge, where it begins, and how far it has scrolled past. */
  const anchor = useRef({ line: 0, top: 0, past: 0 });

  const drawn = () => [...(block.current?.children ?? [])] as HTMLElement[];
  /** How much higher the drawn lines are than if none wrapped. */
  const extra = () => (block.current?.offsetHeight ?? 0) - view.matching * LINE_HEIGHT;
  const topOf = (line: number) =>
    drawn()[line - view.first]?.offsetTop ?? line * LINE_HEIGHT + (line < view.first ? 0 : extra());
  const lineAt = (top: number) => {
    if (top < view.first * LINE_HEIGHT) return Math.floor(top / LINE_HEIGHT);
    const offset = drawn().findIndex((line) => line.offsetTop + line.offsetHeight > top);
    return offset < 0 ? Math.floor((top - extra()) / LINE_HEIGHT) : view.first + offset;
  };
  const dropAnchor = (scrollTop: number) => {
    const line = lineAt(scrollTop);
    anchor.current = { line, top: topOf(line), past: scrollTop - topOf(line) };
    return line;
  };
  /** Stays at the end, or else at the line being read while wrapped lines come and go above it. */
  const keepPlace = () => {
    const element = scroller.current;
    if (!element) return;
    const { line, top, past } = anchor.current;
    if (following) element.scrollTop = element.scrollHeight;
    else if (topOf(line) !== top) element.scrollTop = topOf(line) + Math.min(past, topOf(line + 1) - topOf(line) - 1);
    dropAnchor(element.scrollTop);
  };
  const report = () => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    onSight({
      first: Math.max(0, dropAnchor(scrollTop) - MARGIN),
      rows: Math.ceil(clientHeight / LINE_HEIGHT) + 2 * MARGIN,
      atEnd: scrollHeight - scrollTop - clientHeight < LINE_HEIGHT,
    });
  };
  const resized = useEffectEvent(() => {
    keepPlace();
    report();
  });
  useLayoutEffect(keepPlace);
  useEffect(() => {
    const observer = new ResizeObserver(() => resized());
    if (scroller.current) observer.observe(scroller.current);
    return () => observer.disconnect();
  }, []);

  const source = ({ pod, container }: LogRow) =>
    [pods && pod, view.containers.length > 1 && container].filter(Boolean).join("/");
  return (
    <div
      ref={scroller}
      className={styles.lines}
      role="log"
      data-wrap={wrap}
      aria-live="off"
      aria-label="Log lines"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={report}
    >
      {view.matching === 0 && <p className="muted">{children}</p>}
      <div
        ref={block}
        style={{
          paddingTop: view.first * LINE_HEIGHT,
          paddingBottom: (view.matching - view.first - view.rows.length) * LINE_HEIGHT,
          lineHeight: `${LINE_HEIGHT}px`,
        }}
      >
        {view.rows.map((row, offset) => (
          <div
            key={view.first + offset}
            className={styles.line}
            style={{ [wrap ? "minHeight" : "height"]: LINE_HEIGHT }}
          >
            {times && <time dateTime={row.time}>{row.time} </time>}
            {source(row) && (
              <span
                className={styles.source}
                style={{ borderColor: `var(--colour-${SOURCE_COLOURS[row.source % SOURCE_COLOURS.length]})` }}
              >
                {source(row)}{" "}
              </span>
            )}
            {formatted && row.record ? <JsonLine record={row.record} timed={!times} /> : <Pieces pieces={row.pieces} />}
          </div>
        ))}
      </div>
    </div>
  );
}

function Pieces({ pieces }: { pieces: string[] }) {
  return numbered(pieces).map(([key, piece], position) => (position % 2 ? <mark key={key}>{piece}</mark> : piece));
}

function JsonLine({ record: { level, health, time, message, fields }, timed }: { record: LogRecord; timed: boolean }) {
  return (
    <>
      <span className={styles.level} data-health={health}>
        {level.padEnd(5)}
      </span>{" "}
      {timed && time && <span className="muted">{time} </span>}
      <Pieces pieces={message} />{" "}
      <span className="muted">
        <Pieces pieces={fields} />
      </span>
    </>
  );
}
