import type { Failure } from "../bindings";

/** Whatever a command threw, as the console's typed error. */
export function asFailure(thrown: unknown): Failure {
  if (typeof thrown === "object" && thrown !== null && "code" in thrown && "findings" in thrown) {
    return thrown as Failure;
  }
  const message = thrown instanceof Error ? thrown.message : String(thrown);
  return { code: "failed", message, connection: null, findings: [] };
}
