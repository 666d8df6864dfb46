import { HardDrive, Link2, Server } from "lucide-react";
import type { ConnectionView, StorageClusterView, StorageNodeView } from "../bindings";
import { Button, LinkButton, lockReason, ObjectLink, objectPlace, Panel, Row, Status, usePlace } from "../shared";
import { claimVolume, STORAGE_CLUSTER, STORAGE_NODE } from "./actions";
import { ClassLine } from "./ClassLine";
import styles from "./storage.module.css";

export function ClusterPanel({ connection, cluster }: { connection: ConnectionView; cluster: StorageClusterView }) {
  const { key, name, caption, health, status, recorded, zones } = cluster;
  const place = usePlace();
  const actions = (
    <Row gap={3}>
      <span className="muted">{caption}</span>
      <Status health={health}>{status}</Status>
      {key && (
        <LinkButton
          small
          to={objectPlace(connection.id, { kind: STORAGE_CLUSTER, key }, place)}
          aria-label={`Details of ${name}`}
        >
          Details
        </LinkButton>
      )}
    </Row>
  );
  return (
    <Panel title={name} actions={actions}>
      {zones.length === 0 && <p className="muted">Edit the cluster and apply it to create its nodes.</p>}
      {key && cluster.class && <ClassLine connection={connection} cluster={key} {...cluster.class} />}
      <div className={styles.zones}>
        {zones.map((zone) => (
          <div key={zone.name} className={styles.zone}>
            <h3 className={styles.zoneName}>{zone.name}</h3>
            {zone.nodes.map((node) => (
              <NodeCard key={node.key} connection={connection} node={node} />
            ))}
          </div>
        ))}
      </div>
      {recorded && <small className="muted">Last recorded: {recorded}</small>}
    </Panel>
  );
}

function NodeCard({ connection, node }: { connection: ConnectionView; node: StorageNodeView }) {
  const { key, name, host, health, status, problem, recorded, media, share } = node;
  const link = { kind: STORAGE_NODE, key };
  return (
    <div className={styles.node} data-health={health}>
      <div className={styles.host}>
        <ObjectLink link={link}>{name}</ObjectLink>
        <Status health={health}>{status}</Status>
      </div>
      <p className={styles.fact}>
        <Server role="img" aria-label="Host" /> {host}
      </p>
      <p className={styles.fact}>
        <HardDrive role="img" aria-label="Media" /> {media.join(", ")}
      </p>
      {problem && <p className={styles.problem}>{problem}</p>}
      {recorded && <small className="muted">Last recorded: {recorded}</small>}
      {share && (
        <div className={styles.share}>
          <ObjectLink link={{ kind: "PersistentVolume", key: share.volume }}>Volume of {share.caption}</ObjectLink>

          {share.unclaimed && (
            <Button
              small
              icon={Link2}
              aria-label={`Create claim for ${name}`}
              unavailable={lockReason(connection)}
              onClick={() => claimVolume({ connection: connection.id, ...link })}
            >
              Create claim
            </Button>
          )}
          {share.claims.map((claim) => (
            <p key={claim} className={styles.claim}>
              <ObjectLink link={{ kind: "PersistentVolumeClaim", key: claim }}>Claimed by {claim}</ObjectLink>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}
