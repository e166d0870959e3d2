import { availableParallelism } from 'node:os';
import { defineConfig } from 'vitest/config';

/** The quick tier: what needs no ffmpeg, browser, X server or Redis, and waits for no clock. */
const QUICK = [
  'cost/*',
  'evidence/*',
  'games/*',
  'ggbench/{episode,games,plain-png,python-json,run,statistics,submission}',
  'minigames/{bundle,parsers}',
  'project/{fixtures,imports}',
  'record/{library,time-limit}',
  'saves/{conditions,formats,more-formats,grading,snapshot}',
  'sign/*',
  'verify/{standing,tampering}',
  'video/{decide,lanes,reading,unclear-lines}',
];

const project = (name, patterns, timeout) => ({
  test: {
    name,
    include: patterns.map((each) => `${name}/${each}.test.ts`),
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

export default defineConfig(({ mode }) => ({
  test: {
    // Many tests wait for a clock or a server, and one more file keeps the cores busy meanwhile.
    maxWorkers: availableParallelism() + 1,
    globalSetup: 'scripts/build-if-stale.js',
    projects: [
      project('tests', mode === 'quick' ? QUICK : ['**/*'], 120_000),
      project('conformance', ['**/*'], 600_000),
    ],
  },
}));
