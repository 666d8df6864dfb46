import { LayoutGrid, Plus, Search, SunMoon } from "lucide-react";
import icon from "../../../icons/icon.svg";
import type { ConnectionView } from "../bindings";
import { AddConnectionMenu } from "../home/AddConnection";
import {
  ACROSS,
  CONNECTION_STATES,
  ConnectionAvatar,
  href,
  IconButton,
  Menu,
  sections,
  shortcutLabel,
  Tooltip,
  useOfferedConnections,
  usePlace,
} from "../shared";
import { runCommand, THEME_COMMANDS } from "./commands";
import styles from "./Rail.module.css";

export function Rail() {
  const current = usePlace((place) => place.connection);
  const connections = useOfferedConnections(current);
  return (
    <nav className={styles.rail} aria-label="Connections" data-part>
      <Tooltip text="All connections" side="right">
        <a
          className={styles.entry}
          href={href({})}
          aria-label="All connections"
          aria-current={current ? undefined : "page"}
        >
          <img src={icon} alt="" width={34} height={34} />
        </a>
      </Tooltip>
      <Tooltip text="Across clusters" side="right">
        <a
          className={styles.entry}
          href={href({ connection: ACROSS })}
          aria-label="Across clusters"
          aria-current={current === ACROSS || undefined}
        >
          <LayoutGrid className={styles.across} />
        </a>
      </Tooltip>
      <div className={styles.connections}>
        {sections(connections).map(({ key, connections }) => (
          <div key={key} className={styles.section}>
            {connections.map((connection) => (
              <Entry key={connection.id} connection={connection} isCurrent={connection.id === current} />
            ))}
          </div>
        ))}
      </div>
      <AddConnectionMenu align="start">
        <IconButton icon={Plus} label="Add a connection" />
      </AddConnectionMenu>
      <IconButton icon={Search} label={`Search (${shortcutLabel("K")})`} onClick={() => runCommand("palette")} />
      <Menu items={THEME_COMMANDS} align="start">
        <IconButton icon={SunMoon} label="Theme" />
      </Menu>
    </nav>
  );
}

const bringIntoSight = (link: HTMLElement | null) => link?.scrollIntoView({ block: "nearest" });

function Entry({ connection, isCurrent }: { connection: ConnectionView; isCurrent: boolean }) {
  const { id, settings, state } = connection;
  const [health, word] = CONNECTION_STATES[state];
  return (
    <Tooltip text={`${[settings.group, settings.name].filter(Boolean).join(" / ")}: ${word}`} side="right">
      <a
        ref={isCurrent ? bringIntoSight : undefined}
        className={styles.entry}
        href={href({ connection: id })}
        aria-label={settings.name}
        aria-current={isCurrent || undefined}
      >
        <ConnectionAvatar connection={connection} />
        {state !== "closed" && <span className={styles.state} data-health={health} />}
      </a>
    </Tooltip>
  );
}
