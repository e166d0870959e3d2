import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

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

/** Short files that take long. On a new machine vitest starts the longest files first, and would end with these alone. */
const SLOW =
  /\/(video\/screens|seventy\/catalog|author\/editor-page|project\/docs|audit\/video|held-out\/renaming|league\/desktop|mutations\/\w+)\.test\.ts$/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    return (await super.sort(files)).sort((a, b) => SLOW.test(b.moduleId) - SLOW.test(a.moduleId));
  }
}

/** Tests import `src/` by its own paths, and get all but the validators as `scripts/build-for-tests.js` built it. */
const BUILT = fileURLToPath(new URL('.cache/src/', import.meta.url));

const project = (name, patterns, timeout, more) => ({
  test: {
    name,
    ...more,
    alias: [{ find: /^(?:\.\.\/)+src\/(?!model\/generated\/)(.+)\.js$/, replacement: `${BUILT}$1.cjs` }],
    server: { deps: { external: [/\/\.cache\/src\//] } },
    include: patterns.map((each) => `${name}/${each}.test.ts`),
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

export default defineConfig(({ mode }) => ({
  test: {
    // Many tests wait for a clock or a server, and one more file keeps the cores busy meanwhile.
    maxWorkers: availableParallelism() + 1,
    sequence: { sequencer: SlowFirst },
    globalSetup: 'scripts/build-if-stale.js',
    projects: [
      project('tests', mode === 'quick' ? QUICK : ['**/*'], 120_000, {
        // No test calls another machine, and extra certificates triple the cost of starting Node.
        env: { NODE_EXTRA_CA_CERTS: '' },
        // A process goes on to the next file with the program and its packages loaded and compiled.
        isolate: false,
        setupFiles: 'tests/support/each-file.ts',
      }),
      project('conformance', ['**/*'], 600_000),
    ],
  },
}));
