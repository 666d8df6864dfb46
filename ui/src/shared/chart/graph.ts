import type { ReactFlowProps } from "@xyflow/react";

export interface Point {
  x: number;
  y: number;
}

export interface Size {
  width: number;
  height: number;
}

/** Makes a graph a picture: nothing in it moves or takes the focus, and the wheel still scrolls the page. */
export const AS_PICTURE = {
  minZoom: 0.15,
  nodesDraggable: false,
  nodesConnectable: false,
  nodesFocusable: false,
  edgesFocusable: false,
  elementsSelectable: false,
  zoomOnScroll: false,
  preventScrolling: false,
  disableKeyboardA11y: true,
  proOptions: { hideAttribution: true },
} satisfies ReactFlowProps;
