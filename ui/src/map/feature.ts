import { Workflow } from "lucide-react";
import { type Feature, go, servedKind } from "../shared";
import { MapPage } from "./MapPage";
import { MAP_PAGE, mapPlace } from "./place";

const MAPPED = [
  "Ingress.networking.k8s.io",
  "HTTPRoute.gateway.networking.k8s.io",
  "GRPCRoute.gateway.networking.k8s.io",
  "Service",
  "Deployment.apps",
  "StatefulSet.apps",
  "DaemonSet.apps",
  "CronJob.batch",
];

export default {
  pages: [
    {
      id: MAP_PAGE,
      title: "Application map",
      icon: Workflow,
      listed: "workloads",
      when: (connection) => !!servedKind(connection, "Service"),
      component: MapPage,
    },
  ],
  objectActions: [
    {
      id: "map",
      label: "Show on the map",
      icon: Workflow,
      when: ({ kind }) => MAPPED.includes(kind.info.id),
      run: ({ reference: { connection, kind }, namespace, name }) =>
        go(mapPlace(connection, { kind, namespace, name })),
    },
  ],
} satisfies Feature;
