import { ChartLine, ListChecks, type LucideIcon, NotebookPen } from "lucide-react";
import { useState } from "react";
import { commands, type PartyService, type PartySite } from "../bindings";
import { openForwards } from "../dock";
import { attempt, Button, go, lockReason, Row, tablePlace, useConnection, useLive } from "../shared";
import { FLOW_JOB } from "./kinds";

const LOOKS: Record<PartyService, [label: string, icon: LucideIcon]> = {
  flow: ["Jobs", ListChecks],
  board: ["FATEBoard", ChartLine],
  notebook: ["Notebook", NotebookPen],
};

async function open(site: PartySite, service: PartyService) {
  if (service === "flow") return go(tablePlace(await commands.connectPartyFlow(site), FLOW_JOB));
  const address = await commands.forwardPartyPage(site, service);
  openForwards();
  await commands.openUrl(address);
}

/** A button for each service that the party has. Each is reached through a port forward. */
export function PartyServices({ site }: { site: PartySite }) {
  const { value: services } = useLive(commands.watchPartyServices, [site]);
  const cluster = useConnection(site.connection);
  const [opening, setOpening] = useState<PartyService>();
  if (!services?.length || !cluster) return null;
  const button = (service: PartyService) => {
    const [label, icon] = LOOKS[service];
    const click = async () => {
      setOpening(service);
      await attempt(() => open(site, service));
      setOpening(undefined);
    };
    return (
      <Button
        key={service}
        small
        icon={icon}
        aria-label={`${label} of ${site.name}`}
        busy={opening === service}
        // A browser can write anything through a forward. Our own connection keeps to the lock.
        unavailable={service === "flow" ? undefined : lockReason(cluster)}
        onClick={click}
      >
        {label}
      </Button>
    );
  };
  return <Row gap={1}>{services.map(button)}</Row>;
}
