import type { ConnectionView } from "../bindings";
import { servedKind } from "../shared";

export const CLUSTER = "FederatedCluster.core.kubeadmiral.io";

export const hostsFleet = (connection: ConnectionView | undefined) => servedKind(connection, CLUSTER) !== undefined;
