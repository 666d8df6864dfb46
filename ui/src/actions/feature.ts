import {
  Ban,
  Bug,
  CircleCheck,
  Gauge,
  LockOpen,
  LogOut,
  Pause,
  Play,
  RotateCw,
  Scaling,
  Skull,
  Tag,
  Trash2,
  Undo2,
  Zap,
} from "lucide-react";
import type { ComponentType } from "react";
import type { AdminAction } from "../bindings";
import type { Feature, ObjectContext } from "../shared";
import { ActionQuestion } from "./ActionDialog";
import { ask, type Chosen, review } from "./act";
import { DebugDialog } from "./DebugDialog";
import { DrainDialog } from "./DrainDialog";
import { FinalizerDialog } from "./FinalizerDialog";
import { LabelDialog } from "./LabelDialog";
import { NamespaceRemains } from "./NamespaceRemains";
import { RollBackDialog } from "./RollBackDialog";
import { ScaleDialog } from "./ScaleDialog";
import { SizeDialog } from "./SizeDialog";

/** An action goes straight to Review; a dialog first asks for its details. */
function onMany(next: AdminAction | ComponentType<Chosen>) {
  const runMany = (objects: ObjectContext[]) =>
    typeof next === "function" ? ask(next, objects) : review(objects, next);
  return { verb: "update", runMany, run: (object: ObjectContext) => runMany([object]) } as const;
}
const onOne = (next: AdminAction | ComponentType<Chosen>) => ({ ...onMany(next), runMany: undefined });

export default {
  overlays: [ActionQuestion],
  detailPanels: [NamespaceRemains],
  objectActions: [
    {
      id: "scale",
      label: "Scale",
      icon: Scaling,
      primary: true,
      offer: "scale",
      ...onOne(ScaleDialog),
      needs: { subresource: "scale" },
    },
    {
      id: "restart",
      label: "Restart",
      icon: RotateCw,
      offer: "restart",
      capability: "live",
      ...onMany({ type: "restart" }),
    },
    {
      id: "pause",
      label: "Pause rollout",
      icon: Pause,
      offer: "pauseRollout",
      ...onMany({ type: "pause", paused: true }),
    },
    {
      id: "unpause",
      label: "Resume rollout",
      icon: Play,
      offer: "resumeRollout",
      ...onMany({ type: "pause", paused: false }),
    },
    {
      id: "roll-back",
      label: "Roll back",
      icon: Undo2,
      offer: "rollBack",
      capability: "live",
      ...onOne(RollBackDialog),
    },
    {
      id: "run-now",
      label: "Run now",
      icon: Zap,
      primary: true,
      offer: "runNow",
      capability: "live",
      ...onOne({ type: "runNow" }),
      needs: { access: "create", kind: "Job.batch" },
    },
    {
      id: "suspend",
      label: "Suspend",
      icon: Pause,
      offer: "suspendSchedule",
      ...onMany({ type: "suspend", suspended: true }),
    },
    {
      id: "unsuspend",
      label: "Resume",
      icon: Play,
      offer: "resumeSchedule",
      ...onMany({ type: "suspend", suspended: false }),
    },
    {
      id: "cordon",
      label: "Cordon",
      icon: Ban,
      offer: "cordon",
      ...onMany({ type: "cordon", cordoned: true }),
    },
    {
      id: "uncordon",
      label: "Uncordon",
      icon: CircleCheck,
      offer: "uncordon",
      ...onMany({ type: "cordon", cordoned: false }),
    },
    {
      id: "drain",
      label: "Drain",
      icon: LogOut,
      primary: true,
      offer: "drain",
      capability: "live",
      ...onMany(DrainDialog),
      needs: [{}, { access: "create", kind: "Pod", subresource: "eviction" }],
    },
    { id: "set-resources", label: "Requests and limits", icon: Gauge, offer: "setResources", ...onOne(SizeDialog) },
    {
      id: "resize",
      label: "Resize",
      icon: Gauge,
      offer: "resize",
      capability: "live",
      ...onOne(SizeDialog),
      needs: { subresource: "resize" },
    },
    {
      id: "debug",
      label: "Debug",
      icon: Bug,
      offer: "debug",
      capability: "terminal",
      ...onOne(DebugDialog),
      needs: { subresource: "ephemeralcontainers" },
    },
    {
      id: "remove-finalizer",
      label: "Remove a finalizer",
      icon: LockOpen,
      primary: true,
      offer: "removeFinalizer",
      capability: "live",
      ...onOne(FinalizerDialog),
    },
    {
      id: "force-delete",
      label: "Force deletion",
      icon: Skull,
      danger: true,
      offer: "forceDelete",
      capability: "live",
      ...onMany({ type: "forceDelete" }),
      verb: "delete",
    },
    { id: "label", label: "Label", icon: Tag, when: ({ kind }) => kind.info.apiVersion !== "", ...onMany(LabelDialog) },
    { id: "delete", label: "Delete", icon: Trash2, danger: true, ...onMany({ type: "delete" }), verb: "delete" },
  ],
} satisfies Feature;
