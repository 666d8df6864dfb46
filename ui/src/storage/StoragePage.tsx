import { Database, Download, Lock, Plus } from "lucide-react";
import { type ConnectionView, commands, type StorageList, type StorageOverview } from "../bindings";
import { openEditor } from "../editor";
import {
  attempt,
  Button,
  CellValue,
  EmptyState,
  FailedState,
  href,
  Loading,
  lockReason,
  Notice,
  numbered,
  Page,
  type PageProps,
  Panel,
  servedKind,
  tablePlace,
  tally,
  useLive,
} from "../shared";
import { installKinds, STORAGE_CLUSTER } from "./actions";
import { ClusterPanel } from "./ClusterPanel";
import styles from "./storage.module.css";

export function StoragePage({ connection }: PageProps) {
  const { value, failure } = useLive(commands.watchStorage, [connection.id]);
  const create = () =>
    attempt(() => openEditor({ type: "new", connection: connection.id, kind: STORAGE_CLUSTER, namespace: null }));
  const actions = servedKind(connection, STORAGE_CLUSTER) && (
    <Button variant="primary" icon={Plus} unavailable={lockReason(connection)} onClick={create}>
      New storage cluster
    </Button>
  );
  return (
    <Page title="Storage" note="In all namespaces" actions={actions}>
      {failure && <FailedState failure={failure} />}
      {!failure && !value && <Loading />}
      {value && (
        <>
          {value.availability === "stale" && <Notice health="warning">This is storage as it was last seen.</Notice>}
          {value.availability === "partial" && <Notice>You may read storage in some namespaces only.</Notice>}
          {value.clusters.map((cluster) => (
            <ClusterPanel key={cluster.key} connection={connection} cluster={cluster} />
          ))}
          {value.clusters.length === 0 && (
            <Panel>
              <NoClusters connection={connection} overview={value} />
            </Panel>
          )}
          <div className={styles.lists}>
            {value.lists.map((list) => (
              <ListPanel key={list.kind} connection={connection} list={list} />
            ))}
          </div>
        </>
      )}
    </Page>
  );
}

function NoClusters({ connection, overview }: { connection: ConnectionView; overview: StorageOverview }) {
  switch (overview.availability) {
    case "loading":
      return <Loading />;
    case "failed":
      return <FailedState failure={{ code: "failed", message: "The storage clusters could not be read." }} />;
    case "forbidden":
      return (
        <EmptyState icon={Lock} health="warning" title="Not allowed">
          You may not list storage clusters here.
        </EmptyState>
      );
    case "partial":
      return <EmptyState icon={Database} title="No storage clusters in the namespaces that you may read" />;
    case "absent": {
      const install = (
        <Button
          variant="primary"
          icon={Download}
          unavailable={lockReason(connection)}
          onClick={() => installKinds(connection.id)}
        >
          Install the CRDs
        </Button>
      );
      return (
        <EmptyState icon={Database} title="Storage clusters are not set up here" actions={install}>
          Serve NFS or GlusterFS from this cluster's own nodes. It takes two custom resource definitions and no
          operator.
        </EmptyState>
      );
    }
    default:
      return (
        <EmptyState icon={Database} title="No storage clusters yet">
          A new storage cluster serves NFS or GlusterFS from the hosts that you tick.
        </EmptyState>
      );
  }
}

function ListPanel({ connection, list }: { connection: ConnectionView; list: StorageList }) {
  const title = servedKind(connection, list.kind)?.title;
  if (!title) return null;
  const all = list.rows.length > 0 && (
    <a href={href(tablePlace(connection.id, list.kind))} aria-label={`All ${tally(list.total)} ${title.toLowerCase()}`}>
      All {tally(list.total)}
    </a>
  );
  return (
    <Panel title={title} actions={all}>
      {(list.gap || list.rows.length === 0) && <p className="muted">{list.gap ?? "None."}</p>}
      <ul className={styles.rows}>
        {numbered(list.rows).map(([key, cells]) => (
          <li key={key}>
            {numbered(cells).map(([key, cell]) => (
              <span key={key} className="truncate">
                <CellValue cell={cell} />
              </span>
            ))}
          </li>
        ))}
      </ul>
    </Panel>
  );
}
