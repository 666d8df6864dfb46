// biome-ignore-all lint/a11y/useSemanticElements: a table cannot place its cells along two virtual axes
// biome-ignore-all lint/a11y/useFocusableInteractive: the grid keeps the focus and names its active cell
// biome-ignore-all lint/a11y/useKeyWithClickEvents: the grid handles the keys for its cells
import { defaultRangeExtractor, type Range, useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import type { Reachability, ReachMatrix, ReachParty } from "../bindings";
import { href, objectPlace, usePlace } from "../shared";
import styles from "./matrix.module.css";
import { VERDICTS } from "./names";

/** A cell, by the ids of its row and its column. */
export interface Pick {
  from: string;
  to: string;
}

const NAME_WIDTH = 176;
/** With few columns there is room for words, and for headings that read across. */
const MOST_WIDE_COLUMNS = 7;
const WIDE = { width: 88, height: 32, heading: 48 };
const DENSE = { width: 28, height: 28, heading: 132 };

const STEPS: Partial<Record<string, [number, number]>> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
  PageUp: [-10, 0],
  PageDown: [10, 0],
  Home: [0, -Infinity],
  End: [0, Infinity],
};

/** Keeps the picked row or column drawn while it is out of sight, since the keyboard's focus refers to it. */
const keeping = (kept: number) => (range: Range) =>
  [...new Set([...defaultRangeExtractor(range), kept])].filter((index) => index >= 0).sort((a, b) => a - b);

interface Props {
  matrix: ReachMatrix;
  pick: Pick | undefined;
  onPick: (pick: Pick) => void;
}

/** Sources by destinations. Only the cells in sight are drawn, and the arrow keys move the pick. */
export function Matrix({ matrix: { sources, destinations, cells, namespace }, pick, onPick }: Props) {
  const [id, scroller, place] = [useId(), useRef<HTMLDivElement>(null), usePlace()];
  const size = destinations.length <= MOST_WIDE_COLUMNS ? WIDE : DENSE;
  const row = sources.findIndex((source) => source.id === pick?.from);
  const column = destinations.findIndex((destination) => destination.id === pick?.to);
  const axis = (count: number, length: number, heading: number, kept: number) => ({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => length,
    paddingStart: heading,
    scrollPaddingStart: heading,
    rangeExtractor: keeping(kept),
    overscan: 3,
  });
  const down = useVirtualizer(axis(sources.length, size.height, size.heading, row));
  const across = useVirtualizer({ ...axis(destinations.length, size.width, NAME_WIDTH, column), horizontal: true });
  useEffect(() => {
    if (size) for (const virtualizer of [down, across]) virtualizer.measure();
  }, [size, down, across]);

  const choose = (row: number, column: number) => {
    const [from, to] = [sources[row], destinations[column]];
    if (!from || !to || !cells[row]?.[column]) return;
    onPick({ from: from.id, to: to.id });
    down.scrollToIndex(row);
    across.scrollToIndex(column);
  };
  const walk = (event: KeyboardEvent) => {
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    const isOwn = (party: ReachParty) => !party.isBeyond;
    if (row < 0 || column < 0) return choose(sources.findIndex(isOwn), 0);
    const within = (index: number, count: number) => Math.max(0, Math.min(count - 1, index));
    // The corner where both ends lie beyond the namespace has no cells.
    const nextRow = Math.max(
      within(row + step[0], sources.length),
      cells.findIndex((own) => own[column]),
    );
    const firstColumn = cells[nextRow]?.findIndex(Boolean) ?? 0;
    choose(nextRow, Math.max(within(column + step[1], destinations.length), firstColumn));
  };
  const name = (party: ReachParty) =>
    party.link ? (
      <a className="truncate" tabIndex={-1} href={href(objectPlace(place.connection ?? "", party.link, place))}>
        {party.label}
      </a>
    ) : (
      <span className="truncate">{party.label}</span>
    );
  const columns = across.getVirtualItems();
  const isEdge = (parties: ReachParty[], index: number) => parties[index - 1]?.isBeyond && !parties[index]?.isBeyond;
  return (
    <div
      ref={scroller}
      role="grid"
      tabIndex={0}
      className={styles.matrix}
      data-dense={size === DENSE || undefined}
      aria-label={`Connections in ${namespace}`}
      aria-rowcount={sources.length + 1}
      aria-colcount={destinations.length + 1}
      aria-activedescendant={row >= 0 && column >= 0 ? `${id}-${row}-${column}` : undefined}
      onKeyDown={walk}
    >
      <div
        role="rowgroup"
        className={styles.sheet}
        style={{ width: across.getTotalSize(), height: down.getTotalSize() }}
      >
        <div role="row" aria-rowindex={1} className={styles.headings} style={{ height: size.heading }}>
          <div role="columnheader" aria-colindex={1} className={styles.corner} style={{ width: NAME_WIDTH }}>
            <span>From ↓</span>
            <span>To →</span>
          </div>
          {columns.map(({ index, start }) => {
            const party = destinations[index];
            return (
              party && (
                <div
                  key={party.id}
                  role="columnheader"
                  aria-colindex={index + 2}
                  title={`${party.label}: ${party.detail}`}
                  className={styles.heading}
                  data-picked={index === column || undefined}
                  data-edge={isEdge(destinations, index) || undefined}
                  style={{ left: start, width: size.width }}
                >
                  {name(party)}
                </div>
              )
            );
          })}
        </div>
        {down.getVirtualItems().map(({ index: at, start }) => {
          const source = sources[at];
          return (
            source && (
              <div
                key={source.id}
                role="row"
                aria-rowindex={at + 2}
                className={styles.row}
                data-edge={isEdge(sources, at) || undefined}
                style={{ top: start, height: size.height }}
              >
                <div
                  role="rowheader"
                  aria-colindex={1}
                  title={`${source.label}: ${source.detail}`}
                  className={styles.name}
                  data-picked={at === row || undefined}
                  style={{ width: NAME_WIDTH }}
                >
                  {name(source)}
                </div>
                {columns.map(({ index, start }) => {
                  const verdict = cells[at]?.[index];
                  const label =
                    verdict && `${source.label} to ${destinations[index]?.label}: ${VERDICTS[verdict].words}`;
                  return (
                    <div
                      key={index}
                      id={`${id}-${at}-${index}`}
                      role="gridcell"
                      aria-colindex={index + 2}
                      aria-label={label ?? undefined}
                      aria-selected={at === row && index === column}
                      title={label ?? undefined}
                      className={styles.cell}
                      data-edge={isEdge(destinations, index) || undefined}
                      style={{ left: start, width: size.width }}
                      onClick={() => choose(at, index)}
                    >
                      {verdict && <Mark verdict={verdict}>{size === WIDE && VERDICTS[verdict].word}</Mark>}
                    </div>
                  );
                })}
              </div>
            )
          );
        })}
      </div>
    </div>
  );
}

function Mark({ verdict, children }: { verdict: Reachability; children?: string | false }) {
  return (
    <span className={styles.mark} data-verdict={verdict} data-health={VERDICTS[verdict].health}>
      {children}
    </span>
  );
}

/** What the marks mean. */
export function Legend() {
  const entries: [Reachability, string][] = [
    ["allowed", "All ports"],
    ["partly", "Some ports or peers"],
    ["blocked", "None"],
    ["unknown", "Not certain"],
  ];
  return (
    <ul className={styles.legend} aria-label="Legend">
      {entries.map(([verdict, words]) => (
        <li key={verdict}>
          <Mark verdict={verdict} />
          {words}
        </li>
      ))}
    </ul>
  );
}
