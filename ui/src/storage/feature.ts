import { Database, Link2 } from "lucide-react";
import { type Feature, servedKind } from "../shared";
import { claimVolume, STORAGE_CLUSTER } from "./actions";
import { HostPicker } from "./HostPicker";
import { StoragePage } from "./StoragePage";

export default {
  pages: [
    {
      id: "storage",
      title: "Storage overview",
      icon: Database,
      listed: "storage",
      when: (connection) => [STORAGE_CLUSTER, "PersistentVolume"].some((kind) => servedKind(connection, kind)),
      component: StoragePage,
    },
  ],
  formWidgets: [{ name: "storage-hosts", component: HostPicker }],
  objectActions: [
    {
      id: "claim-volume",
      label: "Create its claim",
      icon: Link2,
      verb: "create",
      needs: { kind: "PersistentVolumeClaim" },
      offer: "claimVolume",
      run: ({ reference }) => claimVolume(reference),
    },
  ],
} satisfies Feature;
