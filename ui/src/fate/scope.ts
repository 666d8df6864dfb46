import type { FederationScope } from "../bindings";
import { useConnections, usePreference } from "../shared";

/** The connections whose parties are shown with this one's, and the addresses given for them. Both are remembered. */
export function useScope(connection: string) {
  const [stored, setOthers] = usePreference<string[]>(`federation/${connection}/with`, []);
  const [addresses, setAddresses] = usePreference<FederationScope["addresses"]>(
    `federation/${connection}/addresses`,
    {},
  );
  const listed = useConnections();
  const others = stored.filter((id) => listed.some((known) => known.id === id));
  const scope: FederationScope = { connections: [connection, ...others], addresses };
  return {
    scope,
    toggle: (id: string) => setOthers(others.includes(id) ? others.filter((other) => other !== id) : [...others, id]),
    include: (ids: string[]) => setOthers([...new Set([...others, ...ids])].filter((id) => id !== connection)),
    setAddress: (party: number, address: string) => setAddresses({ ...addresses, [party]: address }),
  };
}
