import type { Files } from '../../model/files.js';
import { LIMITS } from '../../model/limits.js';
import type { Format } from '../format.js';
import { CONFIG, ENGINE, INPUTS, RESULT, SUMMARY } from './layout.js';
import type { MinigamesExpected } from './read.js';

function mentionsRunner(files: Files, file: string): boolean {
  try {
    return files.read(file, LIMITS.lineBytes).includes('"--run-a');
  } catch {
    return false;
  }
}

/** Many programs write a `config.json`. This one has a played game beside it, or the runner's own flag in it. */
function find(files: Files): string[] {
  const roots = new Set<string>();
  for (const file of files.sizes.keys()) {
    const folder = file.slice(0, file.lastIndexOf('/') + 1);
    if (file === folder + CONFIG && mentionsRunner(files, file)) roots.add(folder);
    if (folder === '' || file !== folder + INPUTS || !files.sizes.has(folder + RESULT)) continue;
    const root = folder.replace(/[^/]+\/$/, '');
    if (files.sizes.has(root + CONFIG) || files.sizes.has(root + SUMMARY)) roots.add(root);
  }
  return [...roots];
}

/** A folder that the Minigames Benchmark's runner wrote. */
export const minigames: Format<MinigamesExpected> = {
  name: 'minigames',
  markers: [CONFIG],
  find,
  read: async (files) => (await import('./read.js')).read(files),
  checklist: async (context) => (await import('./check/checklist.js')).checklist(context),
  playback: async (context) => (await import('./playback.js')).playback(context),
  salvage: async (context) => (await import('./playback.js')).salvage(context),
  bundle: async (files, run) => (await import('./read.js')).bundle(files, run),
  engines: {
    [ENGINE]: {
      open: async (settings) => (await import('../../replay/process-engine.js')).pythonEngine(ENGINE, settings),
    },
  },
};
