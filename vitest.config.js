import { defineConfig } from 'vitest/config';

const project = (name, timeout) => ({
  test: { name, include: [`${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

export default defineConfig({
  test: { maxWorkers: '100%', projects: [project('tests', 120_000), project('conformance', 600_000)] },
});
