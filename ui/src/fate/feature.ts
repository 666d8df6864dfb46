import { CircleArrowUp, CircleStop, Network, Rocket, ScrollText } from "lucide-react";
import { commands } from "../bindings";
import { openReview } from "../change";
import { openLogs } from "../dock";
import { type Feature, go } from "../shared";
import { PartyCertificates } from "./Certificates";
import { DesignerPage } from "./DesignerPage";
import { FederationPage } from "./FederationPage";
import { InstallPanel, openInstall } from "./InstallPanel";
import { KubeFateForm } from "./KubeFateForm";
import { canHoldParties, DESIGNER_PAGE, designerPlace, FEDERATION_PAGE, isCluster } from "./kinds";
import { RunningParty } from "./RunningParty";
import { ServiceRecords } from "./ServiceRecords";
import { openUpgrade, UpgradeDialog } from "./UpgradeDialog";
import { UploadChart } from "./UploadChart";

export default {
  pages: [
    {
      id: FEDERATION_PAGE,
      title: "Federation",
      icon: Network,
      listed: "fate",
      when: canHoldParties,
      component: FederationPage,
    },
    { id: DESIGNER_PAGE, title: "Design a federation", icon: Network, when: canHoldParties, component: DesignerPage },
  ],
  objectActions: [
    {
      id: "party-log",
      label: "Logs",
      icon: ScrollText,
      primary: true,
      offer: "partyLogs",
      capability: "live",
      run: openLogs,
    },
    {
      id: "upgrade-party",
      label: "Upgrade…",
      icon: CircleArrowUp,
      verb: "update",
      offer: "upgradeParty",
      run: openUpgrade,
    },
    {
      id: "stop-install",
      label: "Stop",
      icon: CircleStop,
      primary: true,
      danger: true,
      verb: "delete",
      offer: "stopInstall",
      run: ({ reference }) => openReview(() => commands.proposeStopJob(reference)),
    },
  ],
  detailPanels: [RunningParty, ServiceRecords, PartyCertificates],
  tableActions: [UploadChart],
  editorPanels: [InstallPanel],
  connectionForms: [{ id: "kubefate", label: "KubeFATE service", icon: Network, component: KubeFateForm }],
  commands: [
    (connection) => {
      if (!connection || !canHoldParties(connection)) return [];
      const design = {
        id: "design-federation",
        label: "Design a FATE federation",
        icon: Network,
        run: () => go(designerPlace(connection.id)),
      };
      const install = {
        id: "install-kubefate",
        label: "Install KubeFATE",
        icon: Rocket,
        run: () => openInstall(connection.id),
      };
      return isCluster(connection) ? [design, install] : [design];
    },
  ],
  overlays: [UpgradeDialog],
} satisfies Feature;
