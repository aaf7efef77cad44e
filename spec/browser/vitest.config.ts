import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["spec/browser/*.spec.ts"],
    testTimeout: 120_000,
    fileParallelism: false,
    expect: { poll: { timeout: 20_000 } },
  },
});
