import { Cable, ChevronDown, ChevronUp, ScrollText, SquareTerminal, X } from "lucide-react";
import { Tabs } from "radix-ui";
import { lazy } from "react";
import { commands, type ForwardView } from "../bindings";
import { Chip, ConnectionAvatar, Contained, IconButton, useConnections, useLive, useSplitter } from "../shared";
import styles from "./dock.module.css";
import { Forwards } from "./Forwards";
import { closeTab, type DockTab, selectTab, useDock } from "./tabs";
import { WorkloadLogs } from "./WorkloadLogs";

const Terminal = lazy(() => import("./Terminal"));

const LOOKS = {
  logs: { icon: ScrollText, word: "Logs" },
  terminal: { icon: SquareTerminal, word: "Terminal" },
  forwards: { icon: Cable, word: "Port forwards" },
};

/** Every tab stays mounted, so that a shell survives switching tabs, pages and connections. */
export function Dock() {
  const { tabs, active, collapsed } = useDock();
  const forwards = useLive(commands.watchForwards, []).value ?? [];
  const { size, splitter } = useSplitter({
    name: "dock",
    label: "Height of the dock",
    side: "bottom",
    initial: 260,
    min: 140,
    max: 900,
  });
  // An open port is never out of sight.
  const canClose = (tab: DockTab) => tab.type !== "forwards" || forwards.length === 0;
  const current = tabs.find((tab) => tab.id === active);
  if (!current) return null;
  return (
    <>
      {!collapsed && splitter}
      <Tabs.Root asChild value={active} onValueChange={selectTab}>
        <section className={styles.dock} aria-label="Dock" data-part data-collapsed={collapsed || undefined}>
          <div className={styles.strip}>
            <Tabs.List className={styles.tabs} aria-label="Logs, terminals and port forwards">
              {tabs.map((tab) => (
                <Tab
                  key={tab.id}
                  tab={tab}
                  forwards={forwards}
                  onClose={canClose(tab) ? () => closeTab(tab.id) : undefined}
                />
              ))}
            </Tabs.List>
            <IconButton
              small
              icon={collapsed ? ChevronUp : ChevronDown}
              label={collapsed ? "Show the dock" : "Hide the dock"}
              onClick={() => useDock.setState({ collapsed: !collapsed })}
            />
            <IconButton
              small
              icon={X}
              label="Close this tab"
              unavailable={canClose(current) ? undefined : "Stop the port forwards first"}
              onClick={() => closeTab(active)}
            />
          </div>
          <div className={styles.panels} style={{ "--height": `${size}px` } as object}>
            {tabs.map((tab) => (
              <Tabs.Content key={tab.id} value={tab.id} className={styles.panel} tabIndex={-1} forceMount>
                <Contained>
                  {tab.type === "logs" && <WorkloadLogs object={tab.object} />}
                  {tab.type === "terminal" && <Terminal object={tab.object} container={tab.container} />}
                  {tab.type === "forwards" && <Forwards forwards={forwards} />}
                </Contained>
              </Tabs.Content>
            ))}
          </div>
        </section>
      </Tabs.Root>
    </>
  );
}

function Tab({ tab, forwards, onClose }: { tab: DockTab; forwards: ForwardView[]; onClose: (() => void) | undefined }) {
  const { icon: Icon, word } = LOOKS[tab.type];
  const object = tab.type === "forwards" ? undefined : tab.object;
  const connection = useConnections((all) => all.find(({ id }) => id === object?.reference.connection));
  const label = object ? `${word} of ${object.name} on ${connection?.settings.name ?? "a removed connection"}` : word;
  return (
    <Tabs.Trigger
      value={tab.id}
      className={styles.tab}
      aria-label={object && label}
      title={label}
      onClick={() => useDock.setState({ collapsed: false })}
      onAuxClick={(event) => event.button === 1 && onClose?.()}
      onKeyDown={(event) => ["Delete", "Backspace"].includes(event.key) && onClose?.()}
    >
      {connection && <ConnectionAvatar connection={connection} />}
      <Icon />
      <span className="truncate">{object?.name ?? word}</span>
      {!object && forwards.length > 0 && <Chip>{forwards.length}</Chip>}
      {onClose && <X className={styles.close} onMouseDown={(event) => event.stopPropagation()} onClick={onClose} />}
    </Tabs.Trigger>
  );
}
