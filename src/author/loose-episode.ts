import type { CapturedEpisode, CaptureTables } from '../evidence/kind.js';
import { filesOf } from '../store/files.js';
import { listFolder } from '../store/list-folder.js';
import { makeScratch } from '../system/scratch.js';

/** Evidence that a grader takes for an imported episode. It lies in a temporary folder, until `remove`. */
export interface LooseEpisode extends CapturedEpisode {
  remove(): void;
}

export async function openLooseEpisode(stage: (folder: string) => Promise<CaptureTables>): Promise<LooseEpisode> {
  const { path, remove } = makeScratch();
  try {
    const tables = await stage(path);
    const place = { id: 'try', folder: '', tablesFile: 'the evidence', files: filesOf(listFolder(path)) };
    return { ...tables, ...place, interruptions: [], live: false, earlierAttempts: () => [], remove };
  } catch (error) {
    remove();
    throw error;
  }
}
