import type { MapStart } from "../bindings";
import type { Place } from "../shared";

export const MAP_PAGE = "map";

/** The map around an Ingress, a route, a Service or a workload. */
export const mapPlace = (connection: string, { kind, namespace, name }: MapStart): Place => ({
  connection,
  page: MAP_PAGE,
  subject: namespace,
  params: { of: kind, name },
});
