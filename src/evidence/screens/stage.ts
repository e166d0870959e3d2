import { renameSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { makeScratch } from '../../system/scratch.js';
import { makeFolder } from '../../system/write-whole.js';
import type { VideoTable } from '../../video/chunks.js';
import { importVideo } from '../../video/write/import.js';
import type { LooseEvidence } from '../kind.js';

/** Cuts a recording into the chunks that an import would seal, under `folder`. @throws UsageError */
export async function stageRecording({ path, onNotice }: LooseEvidence, folder: string): Promise<VideoTable> {
  const work = makeScratch(folder);
  try {
    const { table, pieces } = await importVideo(path, work.path, { onNotice });
    for (const piece of pieces) {
      makeFolder(dirname(join(folder, piece.file)));
      renameSync(piece.path, join(folder, piece.file));
    }
    return table;
  } finally {
    work.remove();
  }
}
