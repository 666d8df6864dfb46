import type { ReactNode } from "react";
import { commands, type PartySite, type Reference } from "../bindings";
import { type ObjectContext, useQuery } from "../shared";
import { Causes } from "./Causes";
import { CLUSTER, FATE_CLUSTER } from "./kinds";
import { PartyServices } from "./PartyServices";

/** Draws its children once it is known where the party runs. For one that is only a file, it draws nothing. */
export function AtSite({ party, children }: { party: Reference; children: (site: PartySite) => ReactNode }) {
  const { value: site, pending } = useQuery(commands.partySite, [party]);
  return site && !pending && children(site);
}

export function RunningParty({ reference }: ObjectContext) {
  const isParty = reference.kind === CLUSTER || reference.kind === FATE_CLUSTER;
  const { value: site, failure, pending } = useQuery(commands.partySite, isParty ? [reference] : null);
  if (!isParty || pending || failure?.code === "unsupported") return null;
  if (!site) return <p className="muted">{failure?.message}</p>;
  return (
    <>
      <PartyServices key={`services of ${reference.key}`} site={site} />
      <Causes key={`causes of ${reference.key}`} site={site} />
    </>
  );
}
