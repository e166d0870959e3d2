import { episodeId } from '../../model/cell.js';
import { collectProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { Problem } from '../../model/problems.js';
import type { EpisodeEntry } from '../../model/run.js';
import { differingField } from './difference.js';
import { cellNamed, LEDGER, RESULT } from './layout.js';
import { peekEnds, readLines, type Summary } from './ledger.js';

/** An episode with what its ledger claims, none of it checked yet. */
export interface Listed extends Partial<Summary> {
  entry: EpisodeEntry<null>;
}

/** Named values that episodes must share to be pooled into one score. */
export type Traits = Record<string, unknown>;

const PROVIDER_TRAITS = ['requested_model', 'revision', 'prompt_version', 'transport'];

/** `mayBeOpen` says whether the benchmark may still have been writing it. */
export async function listEpisode(files: Files, folder: string, mayBeOpen: boolean): Promise<Listed> {
  const problems: Problem[] = [];
  const file = folder + LEDGER;
  const unfinished = mayBeOpen && !files.sizes.has(folder + RESULT);
  const lines =
    unfinished && !files.sizes.has(file) ? [] : await collectProblem(problems, () => readLines(files, file));
  const { manifest, result, closed } = peekEnds(lines ?? []);
  if (unfinished && !closed && problems.length === 0) {
    const message = `${file} has no result: the episode is still being played, or the benchmark stopped.`;
    problems.push({ code: 'still-open', message, file, hint: 'Play it again.' });
  }

  const stated = manifest && { game: manifest.game, seed: String(manifest.seed) };
  const cell = cellNamed(folder) ?? stated ?? { game: 'unknown', seed: null };
  if (stated && episodeId(stated) !== episodeId(cell)) {
    const message = `${folder} holds the episode ${episodeId(stated)}. Each episode's folder is named <game>-<seed>.`;
    problems.push({ code: 'wrong-run', message, file });
  }
  return { entry: { ...cell, id: episodeId(cell), folder, problems, expected: null }, manifest, result };
}

function episodeTraits({ manifest, result }: Listed): Traits {
  if (!manifest || !result) return {};
  const { agent, mode, hardware, version, max_steps, response_timeout_seconds = null } = manifest;
  return {
    agent,
    mode,
    hardware,
    version,
    response_timeout_seconds,
    model: result.model,
    ...Object.fromEntries(PROVIDER_TRAITS.map((name) => [name, result.provider_metadata[name] ?? null])),
    [`game_metadata of ${manifest.game}`]: manifest.game_metadata ?? {},
    max_steps,
  };
}

/** The value that most episodes have for each trait. Of values that tie, the first. */
export function usualTraits(episodes: Listed[]): Traits {
  const tallies = new Map<string, number>();
  const leaders = new Map<string, { value: unknown; count: number }>();
  for (const [name, value] of episodes.flatMap((episode) => Object.entries(episodeTraits(episode)))) {
    const key = JSON.stringify([name, value]);
    const count = (tallies.get(key) ?? 0) + 1;
    tallies.set(key, count);
    if (count > (leaders.get(name)?.count ?? 0)) leaders.set(name, { value, count });
  }
  return Object.fromEntries([...leaders].map(([name, { value }]) => [name, value]));
}

/** Gives a problem to each episode that differs from the run in one of `traits`. */
export function requireTraits(episodes: Listed[], traits: Traits): void {
  for (const episode of episodes) {
    const own = episodeTraits(episode);
    const shared = Object.keys(own).filter((name) => traits[name] !== undefined);
    const odd = differingField(own, traits, shared);
    if (!odd) continue;
    const file = episode.entry.folder + LEDGER;
    const message = `${file} gives ${odd.field} as ${odd.stated}, but its run has ${odd.due}.`;
    episode.entry.problems.push({ code: 'inconsistent', message, file, hint: 'Keep each run in a folder of its own.' });
  }
}
