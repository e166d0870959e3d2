import type { Files } from '../../model/files.js';
import { parentOf } from '../../store/source.js';
import type { Format } from '../format.js';
import { cellNamed, ENGINE, episodeFolders, LEDGER, SUBMISSION } from './layout.js';

/** A run has no index: it is any folder with episodes named `<game>-<seed>`. Any other episode stands alone. */
function find(files: Files): string[] {
  return episodeFolders(files).map((folder) => {
    if (!cellNamed(folder)) return folder;
    const run = parentOf(folder);
    return run === `${parentOf(run)}episodes/` && files.sizes.has(parentOf(run) + SUBMISSION) ? parentOf(run) : run;
  });
}

/** GeneralGameBench's run folders, single episodes and submissions. */
export const ggbench: Format<null> = {
  name: 'ggbench',
  // An episode's folder is a run in itself.
  markers: [],
  episodeMarkers: [LEDGER],
  find,
  read: async (files) => (await import('./read.js')).read(files),
  checklist: async (context) => (await import('./check/checklist.js')).checklist(context),
  playback: async (context) => (await import('./playback.js')).playback(context),
  salvage: async (context) => (await import('./playback.js')).salvage(context),
  bundle: async (files, run) => (await import('./read.js')).bundle(files, run),
  engines: {
    [ENGINE]: {
      live: async () => (await import('./games/index.js')).ggbenchGames,
      open: async (settings) => (await import('./engine.js')).ggbenchEngine(settings),
    },
  },
  archivePart: async (zip, shown) => (await import('./parts.js')).archivePart(zip, shown),
  outputFolders: async (listing, shown, runs) => (await import('./output.js')).outputFolders(listing, shown, runs),
};
