import type { Input, ReplayRequest } from '../../model/engine.js';
import type { Files } from '../../model/files.js';
import { type EpisodeRecord, type ReplayClaim, validate } from '../../model/generated/episode.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { isReplayed } from '../../model/rubric.js';
import type { EpisodeContext } from '../format.js';
import { parseInputs } from '../input-log.js';
import { type Decision, parseDecisions } from './decision-log.js';
import { DECISIONS, EPISODE, FRAMES, INPUTS } from './layout.js';
import { parseFrames } from './logs.js';

export function readRecord(files: Files, folder: string): EpisodeRecord {
  return parseJson(files.read(folder + EPISODE, LIMITS.jsonBytes), validate, folder + EPISODE);
}

export function readInputs(files: Files, folder: string): Input[] {
  return parseInputs(files.read(folder + INPUTS, LIMITS.logBytes), folder + INPUTS);
}

export function readFrames(files: Files, folder: string, ticks: number): string[] {
  return parseFrames(files.read(folder + FRAMES, LIMITS.logBytes), folder + FRAMES, ticks);
}

/** Null for an episode that has no such log. */
export function readDecisions(files: Files, folder: string): Decision[] | null {
  const file = folder + DECISIONS;
  return files.sizes.has(file) ? parseDecisions(files.read(file, LIMITS.logBytes), file) : null;
}

export function readRequest({ files, episode, rules }: EpisodeContext, claim: ReplayClaim): ReplayRequest {
  return {
    game: episode.game,
    version: claim.version,
    seed: episode.seed,
    limitTicks: claim.limitTicks,
    options: (isReplayed(rules) && rules.options) || {},
    inputs: readInputs(files, episode.folder),
    ticks: Math.min(claim.ticks, LIMITS.ticks),
  };
}
