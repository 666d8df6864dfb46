import type { Health, Reachability } from "../bindings";

export const REACH_PAGE = "reach";
export const NETWORK_POLICY = "NetworkPolicy.networking.k8s.io";

/** How each verdict is drawn: its colour, its word in a wide cell, and its words in full. */
export const VERDICTS: Record<Reachability, { health: Health; word: string; words: string }> = {
  allowed: { health: "healthy", word: "All", words: "All ports" },
  partly: { health: "working", word: "Some", words: "Some ports" },
  blocked: { health: "failing", word: "None", words: "No port" },
  probablyAllowed: { health: "warning", word: "Likely", words: "Probably allowed" },
  probablyBlocked: { health: "warning", word: "Unlikely", words: "Probably blocked" },
  unknown: { health: "warning", word: "Unknown", words: "Not known" },
};
