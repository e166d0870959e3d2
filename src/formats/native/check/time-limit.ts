import type { ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { ReplayChecking } from './replay.js';

export const scoreOf = ({ score, outcome }: ReplayResult) => score ?? Number(outcome === 'won');

export function limitsDiffer(played: number, limitTicks: number): UnscoredError {
  const message = `It was played with a limit of ${played} ticks, and the rubric's is ${limitTicks}. Use \`tickproof rubric derive\`.`;
  return new UnscoredError('rules-differ', message);
}

/**
 * The score of a checked episode under the rubric's time limit. The episode names its own limit, and in some games
 * lasting to it wins, so under another limit only a second replay can tell.
 */
export async function scoreWithin(limitTicks: number, { claim, request, engine }: ReplayChecking): Promise<number> {
  if (claim.outcome === 'unfinished') return 0;
  if (claim.limitTicks === limitTicks) return claim.score;
  const ticks = Math.min(claim.ticks, limitTicks);
  const inputs = request.inputs.filter(({ tick }) => tick < ticks);
  const result = await (await engine(claim.engine))
    .replay({ ...request, limitTicks, ticks, inputs }, {})
    .catch((error: unknown) => {
      // These inputs were made for another limit, so a refusal is no fault of theirs.
      if (error instanceof EvidenceError) return null;
      throw error;
    });
  if (!result || result.outcome === 'unfinished') throw limitsDiffer(claim.limitTicks, limitTicks);
  return scoreOf(result);
}
