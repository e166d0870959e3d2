import type { RunFormat } from '../format.js';
import { findRuns } from './find.js';

/** A folder that the Minigames Benchmark's runner wrote. */
export const minigames: RunFormat = {
  name: 'minigames',
  find: findRuns,
  read: async (files) => (await import('./read.js')).read(files),
  bundle: async (files, run) => (await import('./read.js')).bundle(files, run),
};
