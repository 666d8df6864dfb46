import { Ban, CircleCheck, LogOut, Pause, Play, RotateCw, Scaling, Tag, Trash2, Undo2, Zap } from "lucide-react";
import type { ComponentType } from "react";
import type { AdminAction } from "../bindings";
import { can, type Feature, type ObjectContext } from "../shared";
import { ActionQuestion } from "./ActionDialog";
import { ask, type Chosen, review } from "./act";
import { DrainDialog } from "./DrainDialog";
import { LabelDialog } from "./LabelDialog";
import { RollBackDialog } from "./RollBackDialog";
import { ScaleDialog } from "./ScaleDialog";

type Test = (object: ObjectContext) => boolean;

const isKind =
  (...kinds: string[]): Test =>
  ({ reference }) =>
    kinds.includes(reference.kind);
const live =
  (test: Test): Test =>
  (object) =>
    can(object.connection, "live") && test(object);
const showing =
  (test: Test, word: string, shown: boolean): Test =>
  (object) =>
    test(object) && (object.status?.includes(word) ?? false) === shown;

const isDeployment = isKind("Deployment.apps");
const isCronJob = isKind("CronJob.batch");
const isNode = isKind("Node");
const rollsOut = live(isKind("Deployment.apps", "StatefulSet.apps", "DaemonSet.apps"));

/** An action goes straight to Review; a dialog first asks for its details. */
function onMany(next: AdminAction | ComponentType<Chosen>) {
  const runMany = (objects: ObjectContext[]) =>
    typeof next === "function" ? ask(next, objects) : review(objects, next);
  return { verb: "update", runMany, run: (object: ObjectContext) => runMany([object]) } as const;
}
const onOne = (next: AdminAction | ComponentType<Chosen>) => ({ ...onMany(next), runMany: undefined });

export default {
  overlays: [ActionQuestion],
  objectActions: [
    {
      id: "scale",
      label: "Scale",
      icon: Scaling,
      primary: true,
      when: isKind("Deployment.apps", "StatefulSet.apps", "ReplicaSet.apps"),
      ...onOne(ScaleDialog),
    },
    { id: "restart", label: "Restart", icon: RotateCw, when: rollsOut, ...onMany({ type: "restart" }) },
    {
      id: "pause",
      label: "Pause rollout",
      icon: Pause,
      when: showing(isDeployment, "Paused", false),
      ...onMany({ type: "pause", paused: true }),
    },
    {
      id: "unpause",
      label: "Resume rollout",
      icon: Play,
      when: showing(isDeployment, "Paused", true),
      ...onMany({ type: "pause", paused: false }),
    },
    { id: "roll-back", label: "Roll back", icon: Undo2, when: rollsOut, ...onOne(RollBackDialog) },
    {
      id: "run-now",
      label: "Run now",
      icon: Zap,
      primary: true,
      when: live(isCronJob),
      ...onOne({ type: "runNow" }),
      needs: { access: "create", kind: "Job.batch" },
    },
    {
      id: "suspend",
      label: "Suspend",
      icon: Pause,
      when: showing(isCronJob, "Suspended", false),
      ...onMany({ type: "suspend", suspended: true }),
    },
    {
      id: "unsuspend",
      label: "Resume",
      icon: Play,
      when: showing(isCronJob, "Suspended", true),
      ...onMany({ type: "suspend", suspended: false }),
    },
    {
      id: "cordon",
      label: "Cordon",
      icon: Ban,
      when: showing(isNode, "cordoned", false),
      ...onMany({ type: "cordon", cordoned: true }),
    },
    {
      id: "uncordon",
      label: "Uncordon",
      icon: CircleCheck,
      when: showing(isNode, "cordoned", true),
      ...onMany({ type: "cordon", cordoned: false }),
    },
    { id: "drain", label: "Drain", icon: LogOut, primary: true, when: live(isNode), ...onOne(DrainDialog) },
    { id: "label", label: "Label", icon: Tag, when: ({ kind }) => kind.info.apiVersion !== "", ...onMany(LabelDialog) },
    { id: "delete", label: "Delete", icon: Trash2, danger: true, ...onMany({ type: "delete" }), verb: "delete" },
  ],
} satisfies Feature;
