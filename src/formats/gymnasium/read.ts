import { episodeId } from '../../model/cell.js';
import { collectProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { validate } from '../../model/generated/gymnasium-run.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import type { EpisodeEntry } from '../../model/run.js';
import type { BundleContents, RunContents } from '../format.js';
import { readSetup } from './episode.js';
import { MANIFEST, RESULT, SETUP, STEPS } from './layout.js';

/** What a Gymnasium run tells each episode's job. */
export type GymnasiumExpected = { run: string };

function episodeFiles(files: Files): string[] {
  return [...files.sizes.keys()].filter(
    (file) => [SETUP, STEPS, RESULT].includes(file.slice(file.indexOf('/') + 1)) && file.includes('/'),
  );
}

async function listEpisode(
  files: Files,
  folder: string,
  expected: GymnasiumExpected,
): Promise<EpisodeEntry<GymnasiumExpected>> {
  const name = folder.slice(0, -1);
  const problems: Problem[] = [];
  const setup = await collectProblem(problems, () => readSetup(files, folder + SETUP));
  // Where the setup cannot be read, the folder's name is all that tells which cell was rejected.
  const [, game = name, seed = null] = /^(.+)-(0|[1-9]\d{0,19})$/.exec(name) ?? [];
  const cell = setup ? { game: setup.env, seed: setup.seed } : { game, seed };
  if (episodeId(cell) !== name) {
    const message = `${folder}${SETUP} is of ${cell.game} on seed ${cell.seed}, so its folder must be ${episodeId(cell)}.`;
    problems.push({ code: 'inconsistent', message, file: folder + SETUP });
  }
  if (setup && !files.sizes.has(folder + RESULT)) {
    const message = `There is no ${folder}${RESULT}: the episode is still being played, or its recorder was killed.`;
    problems.push({ code: 'still-open', message, file: folder + RESULT });
  }
  return { id: name, ...cell, folder, problems, expected };
}

export async function read(files: Files): Promise<RunContents<GymnasiumExpected>> {
  const { id, agent } = parseJson(files.read(MANIFEST, LIMITS.lineBytes), validate, MANIFEST);
  const folders = new Set(episodeFiles(files).map((file) => file.slice(0, file.indexOf('/') + 1)));
  const episodes = await Promise.all([...folders].map((folder) => listEpisode(files, folder, { run: id })));
  return { agent, episodes };
}

export function bundle(files: Files): BundleContents {
  return { names: [MANIFEST, ...episodeFiles(files)] };
}
