import { useVirtualizer } from "@tanstack/react-virtual";
import { type KeyboardEvent, useRef } from "react";
import type { ComparedObject } from "../bindings";
import { Checkbox, Status } from "../shared";
import styles from "./compare.module.css";
import type { Drifts } from "./drifts";

const ROW_HEIGHT = 48;

interface Props {
  rows: ComparedObject[];
  drifts: Drifts;
  shown: number;
  onShow: (id: number) => void;
  ticked: ReadonlyMap<number, unknown>;
  onTick: (objects: ComparedObject[], on: boolean) => void;
}

export function ObjectList({ rows, drifts, shown, onShow, ticked, onTick }: Props) {
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  });
  const visible = virtualizer.getVirtualItems();
  // Tab stops at one row only, so that what follows the list is in reach.
  const tabStop = visible.find(({ index }) => rows[index]?.id === shown)?.index ?? virtualizer.range?.startIndex;
  const walk = (event: KeyboardEvent, index: number) => {
    const next = index + ({ ArrowDown: 1, ArrowUp: -1 }[event.key] ?? Number.NaN);
    const row = rows[next];
    if (!row) return;
    event.preventDefault();
    scroller.current?.querySelector<HTMLElement>(`[aria-posinset="${next + 1}"] button`)?.focus();
    onShow(row.id);
  };
  return (
    <div ref={scroller} className={styles.scroller}>
      <ul aria-label="Objects" style={{ height: virtualizer.getTotalSize() }}>
        {visible.map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const [{ word, health }, tabIndex] = [drifts[row.drift], index === tabStop ? 0 : -1];
          return (
            <li
              key={row.id}
              aria-posinset={index + 1}
              aria-setsize={rows.length}
              data-shown={row.id === shown}
              style={{ top: start, height: ROW_HEIGHT }}
              onKeyDown={(event) => walk(event, index)}
            >
              {row.canApply || row.canTake ? (
                <Checkbox
                  aria-label={`Select ${row.kindName} ${row.name}`}
                  tabIndex={tabIndex}
                  checked={ticked.has(row.id)}
                  onChange={(on) => onTick([row], on)}
                />
              ) : (
                <span />
              )}
              <button type="button" tabIndex={tabIndex} aria-current={row.id === shown} onClick={() => onShow(row.id)}>
                <strong className="truncate" title={row.name}>
                  {row.name}
                </strong>
                <Status health={health}>{word}</Status>
                <small className="muted truncate">
                  {[row.kindName, row.namespace, row.summary.replaceAll("`", "")].filter(Boolean).join(" · ")}
                </small>
              </button>
            </li>
          );
        })}
      </ul>
    </div>
  );
}
