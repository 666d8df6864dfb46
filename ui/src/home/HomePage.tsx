import { Eye, EyeOff, Plus, SearchX, Settings } from "lucide-react";
import { useState } from "react";
import { type ConnectionView, commands } from "../bindings";
import {
  Button,
  Checkbox,
  ConnectionBadge,
  ConnectionStatus,
  count,
  EmptyState,
  HealthBar,
  href,
  IconButton,
  ObjectLink,
  Page,
  Panel,
  plural,
  Row,
  SearchInput,
  Section,
  Status,
  sections,
  tally,
  useConnections,
  useLive,
  useTickedConnections,
} from "../shared";
import { AddConnectionMenu } from "./AddConnection";
import { FirstTasks } from "./FirstTasks";
import styles from "./home.module.css";
import { NoKubeconfig } from "./Kubeconfigs";
import { PracticeCard } from "./PracticeCard";
import { SettingsDialog } from "./SettingsDialog";
import { TickedActions } from "./TickedActions";

const SEARCHABLE_FROM = 7;
const MOST_TILES = 4;
const MOST_GROUPS = 3;

export function HomePage() {
  const [search, setSearch] = useState("");
  const all = useConnections();
  const [showsHidden, showHidden] = useState(false);
  const found = all.filter(({ settings: { name, group }, context, address }) =>
    [name, group, context, address].join(" ").toLowerCase().includes(search.toLowerCase()),
  );
  const hidden = found.filter(({ settings }) => settings.hidden);
  const parts = sections(found.filter(({ settings }) => !settings.hidden)).flatMap((part) =>
    part.title
      ? [part]
      : [
          { key: "open", title: "Open", connections: part.connections.filter(({ open }) => open) },
          { key: "available", title: "Available", connections: part.connections.filter(({ open }) => !open) },
        ],
  );
  const actions = (
    <>
      <TickedActions />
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
      <NoKubeconfig />
      {parts.map(({ key, title, connections }) => (
        <Cards key={key} title={title} connections={connections} />
      ))}
      {found.length === 0 && <EmptyState icon={SearchX} title="No connection matches" />}
      {hidden.length > 0 && (
        <Row>
          <Button
            icon={showsHidden ? EyeOff : Eye}
            aria-expanded={showsHidden}
            onClick={() => showHidden(!showsHidden)}
          >
            {plural(hidden.length, "hidden connection")}
          </Button>
        </Row>
      )}
      {showsHidden && <Cards title="Hidden" connections={hidden} />}
      <Section title="Try it">
        <div className={styles.tasks}>
          <FirstTasks />
          <PracticeCard />
        </div>
      </Section>
    </Page>
  );
}

function Cards({ title, connections }: { title: string; connections: ConnectionView[] }) {
  const { has, tick } = useTickedConnections();
  if (connections.length === 0) return null;
  const tickAll = connections.length > 1 && (
    <Checkbox
      aria-label={`Select all in ${title}`}
      checked={connections.every(has)}
      onChange={(on) => tick(connections, on)}
    >
      Select all
    </Checkbox>
  );
  return (
    <Section title={title} actions={tickAll}>
      <div className={styles.cards}>
        {connections.map((connection) => (
          <ConnectionCard key={connection.id} connection={connection} />
        ))}
      </div>
    </Section>
  );
}

function ConnectionCard({ connection }: { connection: ConnectionView }) {
  const { has, tick } = useTickedConnections();
  const [configuring, setConfiguring] = useState(false);
  const { id, address, context, whereabouts, cause, open, settings } = connection;
  const origin = whereabouts || (context && context !== settings.name ? context : address);
  return (
    <Panel className={styles.card}>
      <div className={styles.cardHeading}>
        <Checkbox
          aria-label={`Select ${settings.name}`}
          checked={has(connection)}
          onChange={(on) => tick([connection], on)}
        />
        <a href={href({ connection: id })}>
          <ConnectionBadge connection={connection} />
        </a>

        <IconButton icon={Settings} label={`Settings of ${settings.name}`} onClick={() => setConfiguring(true)} />
      </div>
      <div className={styles.cardState}>
        <p className="muted truncate" title={[context, address].filter(Boolean).join("\n")}>
          {[origin, open?.version].filter(Boolean).join(" · ")}
        </p>
        <ConnectionStatus connection={connection} />
      </div>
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
