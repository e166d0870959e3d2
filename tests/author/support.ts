import { join } from 'node:path';
import { capture, verify } from '../../src/index.js';
import { tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';
import { encode, type Script } from '../video/clips.js';

export const rubricOf = (games) => ({
  format: 'tickproof-rubric/1',
  name: 'cup',
  version: '1',
  aggregate: 'mean',
  games,
});

/** Imports a recording of the game `cup`, and gives the episodes of its sheet. */
export async function gradeImport(rubric: string, file: string) {
  const out = join(tempDir(), 'run');
  await capture({ rubric, game: 'cup', file, out, key: KEY });
  return (await verify(out, { rubric, jobs: 1 })).sheet.episodes;
}

/** A recording under an awkward name. */
export async function film(script: Script): Promise<string> {
  const path = join(tempDir(), "l'été 1.mkv");
  await encode(path, script, { fps: 10 });
  return path;
}
