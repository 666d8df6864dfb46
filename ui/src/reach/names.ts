import type { Health, Reachability } from "../bindings";

export const REACH_PAGE = "reach";
export const NETWORK_POLICY = "NetworkPolicy.networking.k8s.io";

/** How each verdict is drawn: its colour, its word in a wide cell, and its words in full. */
export const VERDICTS: Record<Reachability, { health: Health; word: string; words: string }> = {
  allowed: { health: "healthy", word: "All", words: "All ports" },
  partly: { health: "working", word: "Some", words: "Some ports" },
  blocked: { health: "failing", word: "None", words: "None of the ports" },
  probablyAllowed: { health: "warning", word: "Likely", words: "Likely to be allowed" },
  probablyBlocked: { health: "warning", word: "Unlikely", words: "Unlikely to be allowed" },
  unknown: { health: "warning", word: "Unknown", words: "Unknown" },
};
