import { Plus, Settings } from "lucide-react";
import { useState } from "react";
import { type ConnectionView, commands } from "../bindings";
import {
  Button,
  ConnectionBadge,
  ConnectionStatus,
  count,
  HealthBar,
  href,
  IconButton,
  ObjectLink,
  Page,
  Panel,
  plural,
  SearchInput,
  Section,
  Status,
  tally,
  useConnections,
  useLive,
} from "../shared";
import { AddConnectionMenu } from "./AddConnection";
import { FirstTasks } from "./FirstTasks";
import styles from "./home.module.css";
import { PracticeCard } from "./PracticeCard";
import { SettingsDialog } from "./SettingsDialog";

const SEARCHABLE_FROM = 7;
const MOST_TILES = 4;
const MOST_GROUPS = 3;

export function HomePage() {
  const [search, setSearch] = useState("");
  const all = useConnections();
  const found = all.filter(({ settings, address }) =>
    `${settings.name} ${address}`.toLowerCase().includes(search.toLowerCase()),
  );
  const groups = { Open: found.filter(({ open }) => open), Available: found.filter(({ open }) => !open) };
  const actions = (
    <>
      {all.length >= SEARCHABLE_FROM && (
        <SearchInput
          aria-label="Find a connection"
          placeholder="Find a connection"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
        />
      )}
      <AddConnectionMenu>
        <Button variant="primary" icon={Plus}>
          Add connection
        </Button>
      </AddConnectionMenu>
    </>
  );
  return (
    <Page title="All connections" note={count(all.length)} actions={actions}>
      {Object.entries(groups).map(
        ([title, connections]) =>
          connections.length > 0 && (
            <Section key={title} title={title}>
              <div className={styles.cards}>
                {connections.map((connection) => (
                  <ConnectionCard key={connection.id} connection={connection} />
                ))}
              </div>
            </Section>
          ),
      )}
      <Section title="Try it">
        <div className={styles.tasks}>
          <FirstTasks />
          <PracticeCard />
        </div>
      </Section>
    </Page>
  );
}

function ConnectionCard({ connection }: { connection: ConnectionView }) {
  const [configuring, setConfiguring] = useState(false);
  const { id, address, cause, open, settings } = connection;
  return (
    <Panel className={styles.card}>
      <div className={styles.cardHeading}>
        <a href={href({ connection: id })}>
          <ConnectionBadge connection={connection} />
        </a>
        <ConnectionStatus connection={connection} />
        <IconButton icon={Settings} label={`Settings of ${settings.name}`} onClick={() => setConfiguring(true)} />
      </div>
      <p className="muted truncate">{[address, open?.version].filter(Boolean).join(" · ")}</p>
      {cause && <p className={styles.cause}>{cause}</p>}
      {open && <Glance key={open.session} connection={id} />}
      {configuring && <SettingsDialog connection={connection} onClose={() => setConfiguring(false)} />}
    </Panel>
  );
}

function Glance({ connection }: { connection: string }) {
  const overview = useLive(commands.watchOverview, [connection, []]).value;
  if (!overview) return null;
  const { tiles, groups, groupCount, allGroups } = overview;
  return (
    <>
      <div className={styles.tiles}>
        {tiles.slice(0, MOST_TILES).map(({ kind, title, total, health }) => (
          <div key={kind}>
            <span className="truncate">
              <strong>{total.atLeast === 0 ? "–" : tally(total)}</strong> <span className="muted">{title}</span>
            </span>
            <HealthBar counts={health} />
          </div>
        ))}
      </div>
      <ul className={styles.groups}>
        {groups.slice(0, MOST_GROUPS).map(({ link, name, health, problems }) => (
          <li key={`${link.kind}/${link.key}`}>
            <ObjectLink className="truncate" connection={connection} link={link}>
              {name}
            </ObjectLink>
            <Status health={health}>{problems[0]?.status}</Status>
          </li>
        ))}
        {groupCount > MOST_GROUPS && (
          <li className="muted">{plural(groupCount - MOST_GROUPS, "more needs", "more need")} attention</li>
        )}
        {groupCount === 0 && (
          <li className="muted">{allGroups.state === "known" ? "Nothing needs attention" : allGroups.why}</li>
        )}
      </ul>
    </>
  );
}
