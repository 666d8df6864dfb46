import { Search, Table, TriangleAlert } from "lucide-react";
import frame from "../app/Navigation.module.css";
import {
  ACROSS,
  Checkbox,
  CONNECTION_STATES,
  count,
  href,
  sections,
  useConnections,
  usePlace,
  useTickedConnections,
} from "../shared";
import styles from "./across.module.css";

const PAGES = [
  { id: "attention", title: "Needs attention", icon: TriangleAlert },
  { id: "kind", title: "Table", icon: Table },
  { id: "search", title: "Search", icon: Search },
];

/** The pages over several connections, and which connections those are. */
export function AcrossNavigation() {
  const page = usePlace((place) => place.page ?? "attention");
  const { ticked, has, tick } = useTickedConnections();
  const offered = useConnections().filter((connection) => !connection.settings.hidden || has(connection));
  const parts = sections(offered);
  return (
    <nav className={`${frame.navigation} ${styles.navigation}`} aria-label="Pages" data-part>
      <div className={frame.heading}>
        <div>
          <strong className="truncate">Across clusters</strong>
          <div className={`${frame.state} muted`}>
            {count(ticked.length)} of {count(offered.length)} selected
          </div>
        </div>
      </div>
      <div className={styles.pages}>
        {PAGES.map(({ id, title, icon: Icon }) => (
          <a
            key={id}
            className={frame.link}
            href={href({ connection: ACROSS, page: id })}
            aria-current={id === page ? "page" : undefined}
          >
            <Icon />
            {title}
          </a>
        ))}
      </div>
      <div className={styles.ticks}>
        {parts.map(({ key, title, connections }) => (
          <div key={key}>
            <Checkbox
              className={styles.group}
              checked={connections.every(has)}
              onChange={(on) => tick(connections, on)}
            >
              <span className="truncate">{title || (parts.length > 1 ? "Others" : "All")}</span>
            </Checkbox>
            {connections.map((connection) => {
              const [health, word] = CONNECTION_STATES[connection.state];
              const { name } = connection.settings;
              return (
                <Checkbox key={connection.id} checked={has(connection)} onChange={(on) => tick([connection], on)}>
                  <span className={styles.name} title={word}>
                    {name}
                  </span>
                  {connection.state !== "closed" && <span className={styles.state} data-health={health} />}
                </Checkbox>
              );
            })}
          </div>
        ))}
      </div>
    </nav>
  );
}
