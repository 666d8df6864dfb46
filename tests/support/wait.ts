import { setTimeout as sleep } from "node:timers/promises";

/** Generous, because a wait ends as soon as its condition holds and the machine may be busy. */
export const TIMEOUT = Number(process.env.QD_TIMEOUT ?? 90) * 1000;

type Truthy<T> = Exclude<T, false | 0 | "" | null | undefined>;

/** Repeats `attempt` until it returns something truthy without throwing. */
export async function until<T>(what: string, attempt: () => T | Promise<T>, timeout = TIMEOUT): Promise<Truthy<T>> {
  const deadline = Date.now() + timeout;
  for (;;) {
    let cause: unknown;
    try {
      const result = await attempt();
      if (result) return result as Truthy<T>;
    } catch (error) {
      cause = error;
    }
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}.`, { cause });
    await sleep(150);
  }
}
