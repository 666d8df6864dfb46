import type { Health, LinkState, PartyNode } from "../bindings";

export const LINK_STATES: Record<LinkState, [Health, string]> = {
  broken: ["failing", "Broken"],
  testFailed: ["failing", "Test failed"],
  oneWay: ["warning", "One-way"],
  unverified: ["neutral", "Unverified"],
  matching: ["healthy", "Matching"],
  tested: ["healthy", "Tested"],
};

export function nodeTitle(node: PartyNode | undefined) {
  if (!node) return "";
  if (node.role === "exchange" || (node.role === "unknown" && node.partyId === null)) return "Exchange";
  return node.partyId === null ? node.name : `Party ${node.partyId}`;
}

/** What is known of a party that is not ours. */
export function foreignNote({ role }: PartyNode) {
  if (role === "peer") return "From its peering card";
  if (role === "unknown") return "Named only in routes";
}
