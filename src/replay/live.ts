import {
  DEFAULT_TICKS_PER_SECOND,
  type Engine,
  type FrameDigest,
  findGame,
  type LiveEngine,
  type RatedLiveEngine,
  type ReplayRequest,
  type ReplayResult,
  type ReplayWants,
  type Session,
} from '../model/engine.js';
import { EvidenceError, messageOf, UnscoredError } from '../model/errors.js';
import { digestFrame } from './frame-digest.js';

/** The digest of a session's frame, by its own quick way where it has one for that kind. */
export function digestOfSession(live: LiveEngine, session: Session, kind: FrameDigest = live.frameDigest): string {
  return (kind === live.frameDigest ? session.digest?.() : undefined) ?? digestFrame(kind, session.frame());
}

function act(session: Session, tick: number, action: string): void {
  try {
    session.act(action);
  } catch (error) {
    throw new EvidenceError('bad-input', `The input at tick ${tick} is refused: ${messageOf(error)}`, { tick });
  }
}

async function replay(live: LiveEngine, request: ReplayRequest, wants: ReplayWants): Promise<ReplayResult> {
  const { game, seed, inputs } = request;
  const info = findGame(live, game, request.version);
  if (!info) throw new UnscoredError('engine-missing', `The ${live.name} engine has no game named ${game}.`);
  if (seed === null) throw new EvidenceError('inconsistent', `The episode has no seed, and ${game} needs one.`);
  const session = live.start(game, seed, request.limitTicks, info.version);
  const digests: string[] = [];
  const { frames } = wants;
  let nextInput = 0;
  let nextFrame = frames?.from ?? -1;

  for (;;) {
    const { tick } = session;
    if (wants.digests) digests.push(digestOfSession(live, session, wants.digests));
    if (frames && tick === nextFrame && tick <= frames.to) {
      await frames.each(tick, session.frame());
      nextFrame += frames.every ?? 1;
    }
    if (wants.expected && digests[tick] !== wants.expected[tick]) break;
    if (tick >= request.ticks || session.outcome !== 'unfinished') break;
    for (let input = inputs[nextInput]; input && input.tick <= tick; input = inputs[++nextInput]) {
      act(session, input.tick, input.action);
    }
    session.step();
  }
  const { outcome, score, tick: ticks } = session;
  const details = session.details?.();
  return {
    version: info.version,
    outcome,
    score,
    ticks,
    ...(wants.digests && { digests }),
    ...(details !== undefined && { details }),
  };
}

/** Replays a TypeScript engine in this process. */
export function replayerOf(live: RatedLiveEngine): Engine {
  const digestInPage = live.playsInPage ? live.frameDigest : undefined;
  return {
    ticksPerSecond: live.ticksPerSecond ?? DEFAULT_TICKS_PER_SECOND,
    digestInPage,
    replay: (request, wants) => replay(live, request, wants),
    close: async () => {},
  };
}
