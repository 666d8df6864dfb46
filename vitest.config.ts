import { defineConfig } from "vitest/config";

/**
 * Each wait in a test has its own, shorter deadline, which fails with a better message. A window keeps about one core
 * busy, so two files run at once, after the unit tests.
 */
const inTheWindow = { testTimeout: 600_000, hookTimeout: 600_000, maxWorkers: 2, sequence: { groupOrder: 1 } };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["ui/src/**/*.test.{ts,tsx}", "tests/unit/**/*.test.{ts,tsx}"] } },
      { test: { name: "e2e", include: ["tests/e2e/**/*.test.ts"], ...inTheWindow } },
    ],
  },
});
