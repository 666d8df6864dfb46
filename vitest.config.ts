import { defineConfig } from "vitest/config";

/** Each wait in a test has its own, shorter deadline, which fails with a better message. */
const inTheWindow = { testTimeout: 600_000, hookTimeout: 600_000, fileParallelism: false };

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["ui/src/**/*.test.{ts,tsx}", "tests/unit/**/*.test.{ts,tsx}"] } },
      { test: { name: "e2e", include: ["tests/e2e/**/*.test.ts"], ...inTheWindow } },
    ],
  },
});
