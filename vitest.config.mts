import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.{ts,tsx}"],
    exclude: ["**/fixtures/**", "**/node_modules/**"],
    // Most tests start real programs, so these only catch hangs. Speed is measured by `npm run bench`.
    testTimeout: 120_000,
    hookTimeout: 600_000,
    expect: { poll: { timeout: 60_000 } },
    maxWorkers: 3,
    setupFiles: "test/support/terminal.ts",
    globalSetup: "test/support/scratch.ts",
  },
});
