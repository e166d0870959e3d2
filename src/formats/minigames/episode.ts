import { parse as parseLossless } from 'lossless-json';
import type { Input, ReplayRequest } from '../../model/engine.js';
import { EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { type MinigamesResult, validate } from '../../model/generated/minigames-result.js';
import { decodeText, parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import type { EpisodeContext } from '../format.js';
import { parseInputs } from '../input-log.js';
import { INPUTS, LIMIT_TICKS } from './layout.js';

export interface Result extends Pick<MinigamesResult, 'game' | 'outcome' | 'ticks' | 'seconds' | 'stopped'> {
  seed: string;
}

/** `inputs.txt`: the actions, and what its closing line claims. */
export interface InputLog {
  inputs: Input[];
  outcome: string;
  ticks: number;
}

export function readResult(files: Files, file: string): Result {
  const text = decodeText(files.read(file, LIMITS.lineBytes), file);
  const { game, outcome, ticks, seconds, stopped } = parseJson(text, validate, file);
  let exact: { seed: unknown };
  try {
    exact = parseLossless(text) as typeof exact;
  } catch {
    throw new EvidenceError('malformed', `${file} gives one field two values.`, { file });
  }
  return { game, seed: String(exact.seed), outcome, ticks, seconds, stopped };
}

/** Takes the line ends of a Windows host too. The actions themselves are not read here. */
export function parseInputLog(bytes: Uint8Array, file: string): InputLog {
  const text = decodeText(bytes, file).replaceAll('\r\n', '\n').trimEnd();
  const lastLine = text.lastIndexOf('\n') + 1;
  const [, outcome, ticks] = /^over (won|lost|unfinished) (0|[1-9]\d{0,9})$/.exec(text.slice(lastLine)) ?? [];
  if (outcome === undefined) {
    const message = `${file} does not end with the line "over <outcome> <tick>". It may be cut short.`;
    throw new EvidenceError('malformed', message, { file });
  }
  // On a clock the runner writes every move of the pointer, however many come in one tick.
  const inputs = parseInputs(Buffer.from(text.slice(0, lastLine)), file, LIMITS.inputs);
  return { inputs, outcome, ticks: Number(ticks) };
}

export function readInputLog({ files, episode: { folder } }: EpisodeContext): InputLog {
  return parseInputLog(files.read(folder + INPUTS, LIMITS.logBytes), folder + INPUTS);
}

export function requestFor({ episode: { game, seed } }: EpisodeContext, { inputs, ticks }: InputLog): ReplayRequest {
  return { game, seed, limitTicks: LIMIT_TICKS, options: {}, inputs, ticks: Math.min(ticks, LIMIT_TICKS) };
}
