import { commands, type Reference } from "../bindings";
import { openReview } from "../change";

export const STORAGE_CLUSTER = "StorageCluster.storage.coreos.com";
export const STORAGE_NODE = "StorageNode.storage.coreos.com";

export const claimVolume = (node: Reference) => openReview(() => commands.proposeStorageClaim(node));

/** Applying a cluster as it is makes whatever it lacks. */
export const completeCluster = (cluster: Reference, title: string) =>
  openReview(() => commands.proposeRepair(cluster, title, []));

export const installKinds = (connection: string) => openReview(() => commands.proposeStorageKinds(connection));
