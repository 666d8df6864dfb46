import { type ConnectionNote, commands, SAMPLE } from "../bindings";
import {
  can,
  contributions,
  FailedState,
  Loading,
  NamespacePicker,
  Notice,
  numbered,
  Page,
  type PageProps,
  Panel,
  Slot,
  useLive,
  useNamespaces,
} from "../shared";
import { Attention } from "./Attention";
import { CapacityPanel } from "./CapacityPanel";
import { MembersPanel, WorkloadsPanel } from "./FleetPanels";
import { HealthTile } from "./HealthTile";
import styles from "./overview.module.css";

export function OverviewPage({ connection }: PageProps) {
  const { id, open, address } = connection;
  const [namespaces] = useNamespaces(id);
  const { value: overview, failure } = useLive(commands.watchOverview, [id, namespaces]);
  const files = can(connection, "rendered") ? address : `Saved in ${address}`;
  const saved = id === SAMPLE ? "An offline sample: edit freely, nothing here is live" : files;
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
          {overview.stale && !connection.cause && (
            <Notice health="warning">Some of this is as it was last seen.</Notice>
          )}
          <ul className={styles.tiles} aria-label="Health">
            {overview.tiles.map((tile) => (
              <HealthTile key={tile.kind} connection={id} tile={tile} />
            ))}
          </ul>
          <div className={styles.columns}>
            <Attention overview={overview} />
            <CapacityPanel overview={overview} />
            {overview.fleet && !overview.capacity && <WorkloadsPanel connection={id} fleet={overview.fleet} />}
          </div>
          {overview.fleet && <MembersPanel connection={id} fleet={overview.fleet} />}
          {overview.fleet && overview.capacity && <WorkloadsPanel connection={id} fleet={overview.fleet} />}
        </>
      )}
      <Slot of={contributions("overviewPanels")} props={{ connection }} />
      <ConnectionNotes notes={open?.notes ?? []} />
    </Page>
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
