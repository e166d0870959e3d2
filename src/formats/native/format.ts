import type { Files } from '../../model/files.js';
import { foldersAbove, foldersWith, parentOf } from '../../store/source.js';
import type { Format } from '../format.js';
import { EPISODE, EPISODE_SEAL, MANIFEST, RUN_SEAL } from './layout.js';
import type { NativeExpected } from './read.js';

/**
 * Episodes mark their run too, so that one stripped of its own two files is rejected and not overlooked. They claim
 * the folder above only if it holds nothing else, or a stray episode could swallow a folder of submissions.
 */
function find(files: Files): string[] {
  const roots = new Set(foldersWith(files, MANIFEST, RUN_SEAL));
  const isEpisode = (folder: string) => folder !== '' && !/(^|\/)attempts\/\d+\/$/.test(folder);
  const orphans = new Set(
    foldersWith(files, EPISODE, EPISODE_SEAL).filter(
      (each) => isEpisode(each) && !foldersAbove(each).some((up) => roots.has(up)),
    ),
  );
  if (orphans.size === 0) return [...roots];
  const mixed = new Set<string>();
  for (const file of files.sizes.keys()) {
    const above = foldersAbove(file);
    if (above.some((folder) => orphans.has(folder))) continue;
    for (const folder of /\.zip$/i.test(file) ? above : above.slice(0, -1)) mixed.add(folder);
  }
  const claimed = [...orphans].map((folder) => [parentOf(folder), folder].find((each) => !mixed.has(each)) ?? folder);
  return [...roots, ...claimed];
}

/** What tickproof's own recorders write. */
export const native: Format<NativeExpected | null> = {
  name: 'native',
  markers: [MANIFEST, RUN_SEAL],
  episodeMarkers: [EPISODE, EPISODE_SEAL],
  find,
  read: async (files) => (await import('./read.js')).read(files),
  checklist: async (context) => (await import('./check/checklist.js')).checklist(context),
  playback: async (context) => (await import('./episode.js')).playback(context),
  salvage: async (context) => (await import('./salvage.js')).salvage(context),
  bundle: async (files, run) => (await import('./read.js')).bundle(files, run),
  engines: { arcade: { live: async () => (await import('../../replay/arcade.js')).arcade } },
  seals: {
    runFiles: [MANIFEST, RUN_SEAL],
    check: async (files, episode) => (await (await import('./read.js')).checkSeal(files, episode)).problems,
    claimOf: async (files, episode) => (await import('./read.js')).claimOf(files, episode),
    isSimulated: async (files, episode) => (await import('./read.js')).isSimulated(files, episode),
  },
};
