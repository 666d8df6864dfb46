import { type ConnectionNote, commands, SAMPLE, type Tile } from "../bindings";
import {
  can,
  contributions,
  count,
  FailedState,
  HEALTH_WORDS,
  HealthBar,
  href,
  Loading,
  NamespacePicker,
  numbered,
  Page,
  type PageProps,
  Panel,
  Slot,
  Spinner,
  Status,
  tablePlace,
  useLive,
  useNamespaces,
} from "../shared";
import { Attention } from "./Attention";
import { CapacityPanel } from "./CapacityPanel";
import styles from "./overview.module.css";

export function OverviewPage({ connection }: PageProps) {
  const { id, open, address } = connection;
  const [namespaces] = useNamespaces(id);
  const { value: overview, failure } = useLive(commands.watchOverview, [id, namespaces]);
  const saved = id === SAMPLE ? "An offline sample: edit freely, nothing here is live" : `Saved in ${address}`;
  const picker = open?.kinds.some(({ info }) => info.namespaced) && <NamespacePicker connection={id} />;
  return (
    <Page
      title="Overview"
      note={can(connection, "live") ? [address, open?.version].filter(Boolean).join(" · ") : saved}
      actions={picker}
    >
      {failure && <FailedState failure={failure} />}
      {!failure && !overview && <Loading />}
      {overview && overview.tiles.length > 0 && (
        <>
          <ul className={styles.tiles} aria-label="Health">
            {overview.tiles.map((tile) => (
              <HealthTile key={tile.kind} connection={id} tile={tile} />
            ))}
          </ul>
          <div className={styles.columns}>
            <Attention overview={overview} />
            <CapacityPanel overview={overview} />
          </div>
        </>
      )}
      <Slot of={contributions("overviewPanels")} props={{ connection }} />
      <ConnectionNotes notes={open?.notes ?? []} />
    </Page>
  );
}

function HealthTile({ connection, tile }: { connection: string; tile: Tile }) {
  const { kind, title, total, health, availability } = tile;
  const unread = availability === "forbidden" ? "Not allowed" : availability === "failed" && "Did not load";
  const worst = health[0];
  return (
    <li>
      <a className={styles.tile} href={href(tablePlace(connection, kind))}>
        <span className="muted truncate">{title}</span>
        <strong>
          {unread ? "–" : count(total)} {availability === "loading" && <Spinner />}
        </strong>
        <HealthBar counts={health} />
        <small>
          {worst ? (
            <Status health={worst.health}>
              {worst.count === total && total > 1 ? "All" : count(worst.count)} {HEALTH_WORDS[worst.health]}
            </Status>
          ) : (
            <span className="muted">{unread || (availability === "loading" ? "Loading" : "None")}</span>
          )}
        </small>
      </a>
    </li>
  );
}

function ConnectionNotes({ notes }: { notes: ConnectionNote[] }) {
  return (
    notes.length > 0 && (
      <Panel title="About this connection">
        <ul className={styles.notes}>
          {numbered(notes).map(([key, { subject, message }]) => (
            <li key={key}>
              <code>{subject}</code> {message}
            </li>
          ))}
        </ul>
      </Panel>
    )
  );
}
