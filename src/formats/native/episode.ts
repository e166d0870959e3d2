import { DEFAULT_TICKS_PER_SECOND, type Input, type ReplayRequest } from '../../model/engine.js';
import { unlessProblem } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import type { ShownDecision } from '../../model/findings.js';
import { type EpisodeRecord, type ReplayClaim, validate } from '../../model/generated/episode.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { isReplayed } from '../../model/rubric.js';
import type { EpisodeContext } from '../format.js';
import { parseInputs } from '../input-log.js';
import type { Playback } from '../playback.js';
import { type Decision, parseDecisions } from './decision-log.js';
import { DECISIONS, EPISODE, FRAMES, INPUTS, TURNS } from './layout.js';
import { parseFrames } from './logs.js';
import { parseTurns, type Turn } from './turn-log.js';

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

/** Null for an episode that has no such log. */
export function readTurns(files: Files, folder: string): Turn[] | null {
  const file = folder + TURNS;
  return files.sizes.has(file) ? parseTurns(files.read(file, LIMITS.logBytes), file) : null;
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

export function showDecision({ tick, reply, responseUs, fault }: Decision): ShownDecision {
  const actions = reply && (reply.actions.join(', ') || 'no action');
  const landed = reply && reply.tick !== tick ? ` (landed at tick ${reply.tick})` : '';
  const text = actions ? actions + landed : `no reply: ${fault ? (fault.cause ?? fault.how) : 'the game ended first'}`;
  return { tick, reply: text, milliseconds: responseUs === undefined ? null : responseUs / 1000 };
}

export async function playback(context: EpisodeContext): Promise<Playback | null> {
  const { files } = context;
  const { folder } = context.episode;
  const claim = readRecord(files, folder).replay;
  if (!claim) return null;
  const request = readRequest(context, claim);
  const kind = claim.frameDigest;
  const values = kind && (await unlessProblem(() => readFrames(files, folder, request.ticks)));
  return {
    engine: claim.engine,
    request,
    ticksPerSecond: DEFAULT_TICKS_PER_SECOND,
    decisions: (await unlessProblem(() => readDecisions(files, folder)))?.map(showDecision) ?? [],
    ...(kind && values && { digests: { kind, values } }),
  };
}
