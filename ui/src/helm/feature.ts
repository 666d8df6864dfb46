import { CircleArrowUp, GitCompareArrows, Trash2, Undo2 } from "lucide-react";
import { ask } from "../actions/act";
import type { Feature } from "../shared";
import { CompareDialog } from "./CompareDialog";
import { ObjectsPanel } from "./ObjectsPanel";
import { RollBackDialog } from "./RollBackDialog";
import { RELEASE, review } from "./release";
import { UpgradeDialog } from "./UpgradeDialog";

/** Helm records each change in a Secret. */
const byHelm = { writes: true, needs: { access: "create", kind: "Secret" } } as const;

export default {
  detailPanels: [ObjectsPanel],
  objectActions: [
    {
      id: "upgrade-release",
      label: "Upgrade",
      icon: CircleArrowUp,
      primary: true,
      offer: "upgradeRelease",
      ...byHelm,
      run: (release) => ask(UpgradeDialog, [release]),
    },
    {
      id: "compare-release-revisions",
      label: "Compare revisions",
      icon: GitCompareArrows,
      primary: true,
      when: ({ kind }) => kind.info.id === RELEASE,
      run: (release) => ask(CompareDialog, [release]),
    },
    {
      id: "roll-back-release",
      label: "Roll back",
      icon: Undo2,
      offer: "rollBackRelease",
      ...byHelm,
      run: (release) => ask(RollBackDialog, [release]),
    },
    {
      id: "uninstall-release",
      label: "Uninstall",
      icon: Trash2,
      danger: true,
      offer: "uninstallRelease",
      writes: true,
      needs: { access: "delete", kind: "Secret" },
      run: (release) => review(release, { type: "uninstall" }),
    },
  ],
} satisfies Feature;
