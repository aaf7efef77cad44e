import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["spec/package/*.spec.ts"],
    testTimeout: 300_000,
    fileParallelism: false,
  },
});
