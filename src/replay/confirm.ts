import { isDeepStrictEqual } from 'node:util';
import type { Engine, ReplayRequest, ReplayResult, ReplayWants } from '../model/engine.js';
import { EvidenceError, UnscoredError } from '../model/errors.js';

const STAGE_GROWTH = 32;
/** In ticks. */
const SHORTEST_STAGE = 250;

/**
 * Ever longer beginnings of a long replay. The engine protocol cannot stop one at its first difference, so these are
 * tried before the whole. They add under a thirtieth to it.
 */
export function beginningsOf(request: ReplayRequest): ReplayRequest[] {
  const ticks = Math.floor(request.ticks / STAGE_GROWTH);
  if (ticks < SHORTEST_STAGE) return [];
  const beginning = { ...request, ticks, inputs: request.inputs.filter(({ tick }) => tick < ticks) };
  return [...beginningsOf(beginning), beginning];
}

/**
 * Replays an episode and lets `compare` throw an EvidenceError where the result is not what the evidence says.
 * That rejection stands only if a second replay, in a fresh process, comes out the same way.
 * `compare` looks at the version first, and throws `engine-version` for another.
 */
export async function confirmedReplay(
  engine: Engine,
  request: ReplayRequest,
  wants: Pick<ReplayWants, 'digests' | 'expected' | 'files'>,
  compare: (result: ReplayResult) => void | Promise<void>,
): Promise<ReplayResult> {
  const play = (fresh: boolean) =>
    engine.replay(request, { ...wants, fresh }).catch((error: unknown) => {
      if (error instanceof EvidenceError) return error;
      throw error;
    });
  const answer = (played: ReplayResult | EvidenceError) => (played instanceof EvidenceError ? played.problem : played);

  // A refusal names no version, and another version may take other inputs. A replay of no ticks names it.
  async function checkVersion(): Promise<void> {
    try {
      await compare(await engine.replay({ ...request, inputs: [], ticks: 0 }, wants));
    } catch (error) {
      if (error instanceof UnscoredError && error.problem.code === 'engine-version') throw error;
    }
  }

  const first = await play(false);
  if (first instanceof EvidenceError) await checkVersion();
  try {
    if (first instanceof EvidenceError) throw first;
    await compare(first);
    return first;
  } catch (error) {
    if (error instanceof EvidenceError && !isDeepStrictEqual(answer(first), answer(await play(true)))) {
      const message = 'The engine gave two different replays of the same inputs, so it cannot judge this episode.';
      throw new UnscoredError('engine-unstable', message);
    }
    throw error;
  }
}

/** The first tick at which two lists of digests differ, as far as both go. */
export function firstDifference(recorded: readonly string[], replayed: readonly string[]): number | null {
  const shared = Math.min(recorded.length, replayed.length);
  for (let tick = 0; tick < shared; tick++) if (recorded[tick] !== replayed[tick]) return tick;
  return null;
}
