import { DEFAULT_TICKS_PER_SECOND } from '../../model/engine.js';
import { unlessProblem } from '../../model/errors.js';
import type { ShownDecision } from '../../model/findings.js';
import type { EpisodeContext } from '../format.js';
import type { Playback } from '../playback.js';
import type { Decision } from './decision-log.js';
import { readDecisions, readFrames, readRecord, readRequest } from './episode.js';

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
