import type { Files } from '../../model/files.js';
import type { RunFormat } from '../format.js';
import { MANIFEST, SETUP } from './layout.js';

/** A rubric may well be named `gymnasium.json` too, so a run is known by an episode beside that file. */
function find(files: Files): string[] {
  const roots = [...files.sizes.keys()]
    .filter((file) => file.endsWith(`/${SETUP}`))
    .map((file) => file.replace(/[^/]+\/[^/]+$/, ''));
  return [...new Set(roots)].filter((root) => files.sizes.has(root + MANIFEST));
}

/** A folder that `adapters/tickproof_gymnasium.py` wrote. */
export const gymnasium: RunFormat = {
  name: 'gymnasium',
  find,
  read: async (files) => (await import('./read.js')).read(files),
  bundle: async (files) => (await import('./read.js')).bundle(files),
};
