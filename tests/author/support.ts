import { join } from 'node:path';
import { tempDir } from '../support/cli.js';
import { encode, type Script } from '../video/clips.js';

export const rubricOf = (games) => ({
  format: 'tickproof-rubric/1',
  name: 'cup',
  version: '1',
  aggregate: 'mean',
  games,
});

/** A recording under an awkward name. */
export async function film(script: Script): Promise<string> {
  const path = join(tempDir(), "l'été 1.mkv");
  await encode(path, script, { fps: 10 });
  return path;
}
