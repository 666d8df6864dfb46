import { Plus, Search, SunMoon } from "lucide-react";
import icon from "../../../icons/icon.svg";
import { AddConnectionMenu } from "../home/AddConnection";
import {
  CONNECTION_STATES,
  ConnectionAvatar,
  href,
  IconButton,
  Menu,
  Tooltip,
  useConnections,
  usePlace,
} from "../shared";
import { runCommand, THEME_COMMANDS } from "./commands";
import styles from "./Rail.module.css";

export function Rail() {
  const current = usePlace((place) => place.connection);
  const connections = useConnections();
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
      <div className={styles.connections}>
        {connections.map((connection) => {
          const [health, word] = CONNECTION_STATES[connection.state];
          const { id, settings, state } = connection;
          return (
            <Tooltip key={id} text={`${settings.name}: ${word}`} side="right">
              <a
                className={styles.entry}
                href={href({ connection: id })}
                aria-label={settings.name}
                aria-current={id === current || undefined}
              >
                <ConnectionAvatar connection={connection} />
                {state !== "closed" && <span className={styles.state} data-health={health} />}
              </a>
            </Tooltip>
          );
        })}
        <AddConnectionMenu align="start">
          <IconButton icon={Plus} label="Add a connection" />
        </AddConnectionMenu>
      </div>
      <IconButton icon={Search} label="Search (Ctrl+K)" onClick={() => runCommand("palette")} />
      <Menu items={THEME_COMMANDS} align="start">
        <IconButton icon={SunMoon} label="Theme" />
      </Menu>
    </nav>
  );
}
