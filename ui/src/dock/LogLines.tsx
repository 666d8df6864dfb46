import { type ReactNode, useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { LogRow, LogView } from "../bindings";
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
  /** Whether lines may come from several pods. */
  pods: boolean;
  onSight: (sight: Sight) => void;
  /** Shown when there is no line. */
  children: ReactNode;
}

/** Scrolls over all the lines, though only those in sight are here. */
export function LogLines({ view, following, times, pods, onSight, children }: LogLinesProps) {
  const scroller = useRef<HTMLDivElement>(null);
  const keepAtEnd = () => following && scroller.current?.scrollTo({ top: scroller.current.scrollHeight });
  const report = () => {
    if (!scroller.current) return;
    const { scrollTop, scrollHeight, clientHeight } = scroller.current;
    onSight({
      first: Math.max(0, Math.floor(scrollTop / LINE_HEIGHT) - MARGIN),
      rows: Math.ceil(clientHeight / LINE_HEIGHT) + 2 * MARGIN,
      atEnd: scrollHeight - scrollTop - clientHeight < LINE_HEIGHT,
    });
  };
  const resized = useEffectEvent(() => {
    keepAtEnd();
    report();
  });
  useLayoutEffect(() => void keepAtEnd());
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
      aria-live="off"
      aria-label="Log lines"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={report}
    >
      {view.matching === 0 && <p className="muted">{children}</p>}
      <div
        style={{
          height: view.matching * LINE_HEIGHT,
          paddingTop: view.first * LINE_HEIGHT,
          lineHeight: `${LINE_HEIGHT}px`,
        }}
      >
        {view.rows.map((row, offset) => (
          <div key={view.first + offset} className={styles.line} style={{ height: LINE_HEIGHT }}>
            {times && <time dateTime={row.time}>{row.time} </time>}
            {source(row) && (
              <span
                className={styles.source}
                style={{ borderColor: `var(--colour-${SOURCE_COLOURS[row.source % SOURCE_COLOURS.length]})` }}
              >
                {source(row)}{" "}
              </span>
            )}
            {numbered(row.pieces).map(([key, piece], position) =>
              position % 2 ? <mark key={key}>{piece}</mark> : piece,
            )}
          </div>
        ))}
      </div>
    </div>
  );
}
