import { create } from "zustand";
import type { NamedObject } from "../shared";

export type DockTab = { id: string } & (
  | { type: "logs" | "terminal"; object: NamedObject; container?: string }
  | { type: "forwards" }
);

interface DockState {
  tabs: DockTab[];
  active: string;
  collapsed: boolean;
}

export const useDock = create<DockState>(() => ({ tabs: [], active: "", collapsed: false }));

export const selectTab = (active: string) => useDock.setState({ active, collapsed: false });

function open(tab: DockTab) {
  useDock.setState(({ tabs }) => ({ tabs: tabs.some(({ id }) => id === tab.id) ? tabs : [...tabs, tab] }));
  selectTab(tab.id);
}

export function openLogs({ reference, name, namespace }: NamedObject) {
  const id = `logs/${reference.connection}/${reference.kind}/${reference.key}`;
  open({ id, type: "logs", object: { reference, name, namespace } });
}

let terminals = 0;

/** Always a new one: two shells in one pod are common. */
export function openTerminal({ reference, name, namespace }: NamedObject, container?: string) {
  open({ id: `terminal/${++terminals}`, type: "terminal", object: { reference, name, namespace }, container });
}

export const FORWARDS = "forwards";

export const openForwards = () => open({ id: FORWARDS, type: "forwards" });

export function closeTab(id: string) {
  useDock.setState(({ tabs, active }) => {
    const left = tabs.filter((tab) => tab.id !== id);
    const neighbour = left[Math.max(0, tabs.findIndex((tab) => tab.id === id) - 1)];
    return { tabs: left, active: active === id ? (neighbour?.id ?? "") : active };
  });
}
