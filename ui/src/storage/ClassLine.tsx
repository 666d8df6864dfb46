import type { ClusterClass, ConnectionView } from "../bindings";
import { Button, lockReason, ObjectLink, Row, Status } from "../shared";
import { completeCluster, STORAGE_CLUSTER } from "./actions";

type Props = ClusterClass & { connection: ConnectionView; cluster: string };

/** How to use an NFS cluster, and the claims that still wait for it. */
export function ClassLine({ connection, cluster, name, exists, waiting }: Props) {
  const reference = { connection: connection.id, kind: STORAGE_CLUSTER, key: cluster };
  const button = (title: string) => (
    <Button small unavailable={lockReason(connection)} onClick={() => completeCluster(reference, title)}>
      {title}
    </Button>
  );
  if (!exists) {
    return (
      <Row gap={3}>
        <span className="muted">Claims and FATE parties choose a cluster by its storage class. This one has none.</span>
        {button("Create the storage class")}
      </Row>
    );
  }
  return (
    <>
      <p className="muted">
        To store on it, choose the storage class{" "}
        <ObjectLink link={{ kind: "StorageClass.storage.k8s.io", key: name }}>{name}</ObjectLink> for a claim, a pod's
        volume or a FATE party.
      </p>
      {waiting.length > 0 && (
        <Row gap={3} style={{ flexWrap: "wrap" }}>
          <Status health="warning">Waiting for a volume</Status>
          {waiting.map((claim) => (
            <ObjectLink key={claim} link={{ kind: "PersistentVolumeClaim", key: claim }}>
              {claim}
            </ObjectLink>
          ))}
          {button("Create the volumes")}
        </Row>
      )}
    </>
  );
}
