import type { Files } from '../../model/files.js';
import { LIMITS } from '../../model/limits.js';
import { foldersWith, parentOf } from '../../store/source.js';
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
  const played = foldersWith(files, INPUTS).filter((folder) => folder !== '' && files.sizes.has(folder + RESULT));
  return [
    ...foldersWith(files, CONFIG).filter((root) => mentionsRunner(files, root + CONFIG)),
    ...played.map(parentOf).filter((root) => files.sizes.has(root + CONFIG) || files.sizes.has(root + SUMMARY)),
  ];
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
