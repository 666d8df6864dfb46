import { type KeyboardEvent, type PointerEvent, useRef, useState } from "react";
import { usePreference } from "../preferences";
import styles from "./controls.module.css";

const KEY_STEP = 24;

interface Pane {
  /** Names the preference that remembers the size. */
  name: string;
  label: string;
  /** The side of the window that the pane is on. */
  side: "right" | "bottom";
  initial: number;
  min: number;
  max: number;
}

/** A pane's size in pixels, and the divider to put before it. */
export function useSplitter({ name, label, side, initial, min, max }: Pane) {
  const [stored, store] = usePreference(`size/${name}`, initial);
  const [dragged, setDragged] = useState<number>();
  const farEdge = useRef(0);
  const bounded = (size: number) => Math.round(Math.min(max, Math.max(min, size)));
  const along = (event: PointerEvent) => (side === "right" ? event.clientX : event.clientY);
  const size = dragged ?? bounded(stored);

  const onKeyDown = ({ key }: KeyboardEvent) => {
    if (key === "ArrowLeft" || key === "ArrowUp") store(bounded(size + KEY_STEP));
    if (key === "ArrowRight" || key === "ArrowDown") store(bounded(size - KEY_STEP));
  };
  const splitter = (
    <hr
      className={styles.splitter}
      tabIndex={0}
      aria-label={label}
      aria-orientation={side === "right" ? "vertical" : "horizontal"}
      aria-valuenow={size}
      aria-valuemin={min}
      aria-valuemax={max}
      onKeyDown={onKeyDown}
      onPointerDown={(event) => {
        event.preventDefault();
        event.currentTarget.setPointerCapture(event.pointerId);
        farEdge.current = along(event) + size;
        setDragged(size);
      }}
      onPointerMove={(event) => dragged !== undefined && setDragged(bounded(farEdge.current - along(event)))}
      onLostPointerCapture={() => {
        store(size);
        setDragged(undefined);
      }}
    />
  );
  return { size, splitter };
}
