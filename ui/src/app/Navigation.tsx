import { ChevronRight, Lock, Settings } from "lucide-react";
import { Fragment, useState } from "react";
import type { Area, ConnectionView } from "../bindings";
import { SettingsDialog } from "../home/SettingsDialog";
import { Chip, ConnectionStatus, href, IconButton, toggled, usePlace, usePreference } from "../shared";
import { AREAS, type Destination, destinations } from "./destinations";
import styles from "./Navigation.module.css";

const FOLDED_AT_FIRST: Area[] = ["network", "config", "storage", "fleet", "fate", "access", "other"];

/** With no more kinds than this, all fit and none is folded away. */
const FEW_KINDS = 6;

const bringIntoSight = (link: HTMLElement | null) => link?.scrollIntoView({ block: "nearest" });

export function Navigation({ connection }: { connection: ConnectionView }) {
  const [folded, setFolded] = usePreference("folded-areas", FOLDED_AT_FIRST);
  const [configuring, setConfiguring] = useState(false);
  const { page = "overview", subject } = usePlace();
  const all = destinations(connection);
  const { name, production, readOnly } = connection.settings;

  const isCurrent = ({ place }: Destination) => place.page === page && (!place.subject || place.subject === subject);
  const link = (destination: Destination, withIcon: boolean) => (
    <a
      key={href(destination.place)}
      ref={isCurrent(destination) ? bringIntoSight : undefined}
      className={styles.link}
      href={href(destination.place)}
      aria-current={isCurrent(destination) ? "page" : undefined}
    >
      {withIcon ? <destination.icon /> : <span className={styles.indent} />}
      <span className="truncate">{destination.title}</span>
      {destination.badge && <destination.badge connection={connection} />}
    </a>
  );
  const listed = (where: Destination["listed"]) => all.filter((destination) => destination.listed === where);
  const areas = (Object.keys(AREAS) as Area[]).filter((area) => listed(area).length > 0);

  return (
    <nav
      className={styles.navigation}
      aria-label="Pages"
      data-part
      style={{ borderTopColor: `var(--colour-${connection.settings.colour})` }}
    >
      <div className={styles.heading}>
        <div>
          <strong className="truncate" title={`${name}\n${connection.address}`}>
            {name}
          </strong>
          <div className={styles.state}>
            <ConnectionStatus connection={connection} />
            {production && <Chip health="failing">Production</Chip>}
            {readOnly && <Lock role="img" aria-label="Read-only" />}
          </div>
        </div>
        <IconButton icon={Settings} label="Connection settings" onClick={() => setConfiguring(true)} />
      </div>
      <div className={styles.list}>
        {listed("top").map((destination) => link(destination, true))}
        {areas.map((area) => {
          const { title, icon: Icon } = AREAS[area];
          const open =
            !folded.includes(area) || areas.length === 1 || (connection.open?.kinds.length ?? 0) <= FEW_KINDS;
          const shown = listed(area).filter((destination) => open || isCurrent(destination));
          return (
            <div key={area} className={styles.area}>
              <button
                type="button"
                className={styles.link}
                aria-expanded={open}
                onClick={() => setFolded(toggled(folded, area))}
              >
                <Icon />
                <span className="truncate">{title}</span>
                <ChevronRight className={styles.chevron} />
              </button>
              {shown.map((destination, position) => (
                <Fragment key={href(destination.place)}>
                  {destination.group !== shown[position - 1]?.group && (
                    <div className={`${styles.group} truncate`}>{destination.group}</div>
                  )}
                  {link(destination, false)}
                </Fragment>
              ))}
            </div>
          );
        })}
      </div>
      <div className={styles.foot}>{listed("foot").map((destination) => link(destination, true))}</div>
      {configuring && <SettingsDialog connection={connection} onClose={() => setConfiguring(false)} />}
    </nav>
  );
}
