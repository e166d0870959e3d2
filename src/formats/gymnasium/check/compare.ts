import type { ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import { type GymnasiumReplay, validate } from '../../../model/generated/gymnasium-replay.js';
import type { GymnasiumStep } from '../../../model/generated/gymnasium-step.js';
import type { RejectedCode } from '../../../model/problems.js';
import type { Recorded } from '../episode.js';
import { SETUP, STEPS } from '../layout.js';

export function replayDetails({ details, ticks }: ReplayResult): GymnasiumReplay {
  const unchecked: unknown = details;
  if (validate(unchecked) && unchecked.rewards.length === ticks) return unchecked;
  throw new UnscoredError('engine-failed', 'The gymnasium engine did not report each step.');
}

function describeEnding({ terminated, truncated }: Pick<GymnasiumStep, 'terminated' | 'truncated'>): string {
  return [terminated && 'terminated', truncated && 'truncated'].filter(Boolean).join(' and ') || 'still going';
}

function firstMismatch({ folder, setup, steps }: Recorded, replay: GymnasiumReplay): EvidenceError | null {
  if (setup.digest !== replay.digests[0]) {
    const message = `The first observation in ${folder}${SETUP} is not the one that seed ${setup.seed} gives.`;
    return new EvidenceError('frame-differs', message, { file: folder + SETUP, tick: 0 });
  }
  const file = folder + STEPS;
  for (const recorded of steps) {
    const { step: tick, digest, reward } = recorded;
    const differs = (code: RejectedCode, what: string) =>
      new EvidenceError(code, `${file} parts from the replay at step ${tick}: ${what}.`, { file, tick });
    if (tick > replay.rewards.length) return differs('outcome-differs', 'the episode had already ended');
    if (digest !== replay.digests[tick]) return differs('frame-differs', 'its action or its observation was changed');
    if (reward !== replay.rewards[tick - 1])
      return differs('reward-differs', `its reward is ${reward}, and the replay gives ${replay.rewards[tick - 1]}`);
    const ending = describeEnding(tick === replay.rewards.length ? replay : { terminated: false, truncated: false });
    if (describeEnding(recorded) !== ending)
      return differs('outcome-differs', `it says that the episode is ${describeEnding(recorded)}, and it is ${ending}`);
  }
  return null;
}

/** @throws EvidenceError at the first step whose action, observation, reward or ending is not the replay's. */
export function compareSteps(recorded: Recorded, result: ReplayResult): void {
  const { version, platform } = recorded.setup;
  if (result.version !== version) {
    const message = `It was played on version ${version} of gymnasium, and version ${result.version} is installed.`;
    throw new UnscoredError('engine-version', message);
  }
  const replay = replayDetails(result);
  const difference = firstMismatch(recorded, replay);
  if (!difference) return;
  // A replay of no steps only asks for the version, after a refused action, which no arithmetic explains.
  if (replay.platform === platform || result.ticks === 0) throw difference;
  // The last bit of a sine differs between systems, and NumPy 2 rounds mixed types in another way than NumPy 1.
  const { tick, file } = difference.problem;
  const message = `It parts from the replay at step ${tick}, and was recorded on another platform, whose arithmetic may differ.`;
  throw new UnscoredError('engine-version', message, { tick, file, hint: `Verify it on ${platform}.` });
}
