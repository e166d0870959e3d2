import type { Files } from '../../model/files.js';
import { foldersWith, parentOf } from '../../store/source.js';
import type { Format } from '../format.js';
import { ENGINE, MANIFEST, SETUP } from './layout.js';
import type { GymnasiumExpected } from './read.js';

/** A rubric may well be named `gymnasium.json` too, so a run is known by an episode beside that file. */
function find(files: Files): string[] {
  const episodes = foldersWith(files, SETUP).filter((folder) => folder !== '');
  return episodes.map(parentOf).filter((root) => files.sizes.has(root + MANIFEST));
}

/** A folder that `adapters/tickproof_gymnasium.py` wrote. */
export const gymnasium: Format<GymnasiumExpected> = {
  name: 'gymnasium',
  markers: [MANIFEST],
  find,
  read: async (files) => (await import('./read.js')).read(files),
  checklist: async (context) => (await import('./check/checklist.js')).checklist(context),
  playback: async (context) => (await import('./episode.js')).playback(context),
  bundle: async (files) => (await import('./read.js')).bundle(files),
  engines: {
    [ENGINE]: {
      open: async (settings) =>
        (await import('../../replay/process-engine.js')).pythonEngine(ENGINE, settings, ['ALE_ROMS_DIR']),
    },
  },
};
