import type { ConnectionView } from "../bindings";
import { can, type Place, servedKind } from "../shared";

export const CLUSTER = "fate/Cluster";
export const CHART = "fate/Chart";
export const FLOW_JOB = "fateflow/Job";
export const KUBEFATE = "Kubefate.app.kubefate.net";
export const FATE_CLUSTER = "FateCluster.app.kubefate.net";

export const FEDERATION_PAGE = "federation";
export const DESIGNER_PAGE = "design-federation";

export const federationPlace = (connection: string): Place => ({ connection, page: FEDERATION_PAGE });
export const designerPlace = (connection: string): Place => ({ connection, page: DESIGNER_PAGE });

export const hasWorkloads = (connection: ConnectionView) => !!servedKind(connection, "Deployment.apps");
export const isCluster = (connection: ConnectionView) => can(connection, "live") && hasWorkloads(connection);
export const canHoldParties = (connection: ConnectionView) =>
  hasWorkloads(connection) || !!servedKind(connection, CLUSTER);
