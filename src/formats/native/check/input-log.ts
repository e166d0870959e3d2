import { activityOf } from '../../../grade/activity.js';
import { EvidenceError } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import { readLeniently } from './lenient-log.js';
import type { NativeChecking } from './native-checking.js';

const LOG = 'inputs.jsonl';

/** The time played. An import with no recording has only the log itself to tell it. */
function secondsPlayed({ record }: NativeChecking, times: readonly number[]): number {
  const recorded = record.video?.chunks.reduce((sum, { seconds }) => sum + seconds, 0);
  const live = record.origin === 'live' && record.wallSeconds;
  return recorded || live || (times.at(-1) ?? 0) - (times[0] ?? 0);
}

/** Fills `findings.activity` from the input log of a capture, where it has one. */
export async function describeInputLog(checking: NativeChecking): Promise<void> {
  const { files, findings } = checking;
  const { folder } = checking.episode;
  if (!files.sizes.has(folder + LOG)) return;
  const times: number[] = [];
  const { whole } = await readLeniently(checking, { folder, log: LOG }, ({ seconds }) => {
    if (times.push(seconds) <= LIMITS.inputs) return;
    throw new EvidenceError('too-large', `${folder + LOG} has more than ${LIMITS.inputs} inputs.`);
  });
  times.sort((a, b) => a - b);
  // A part of the inputs over all of the time would be a wrong rate.
  if (whole) findings.activity = activityOf(times, secondsPlayed(checking, times));
}
