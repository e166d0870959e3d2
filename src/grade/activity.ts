import { digestOf } from '../model/digest.js';
import type { Input } from '../model/engine.js';
import type { Findings } from '../model/findings.js';
import type { Activity } from '../model/generated/sheet.js';
import { median, roundScore } from './statistics.js';

/**
 * The gap that the middle moment falls in, with gaps in order of length. One click is several inputs close together, so
 * the plain median would make an agent that clicks every three seconds look quick.
 */
export function medianByTime(gaps: ArrayLike<number>): number {
  const sorted = Float64Array.from(gaps).sort();
  let left = sorted.reduce((sum, gap) => sum + gap, 0) / 2;
  for (const gap of sorted) {
    left -= gap;
    if (left <= 0) return gap;
  }
  return 0;
}

/** How busy an agent was. `seconds` has the time of each input, in order, and `duration` is the time played. */
export function measureActivity(seconds: readonly number[], duration: number, typical = median): Activity {
  const gaps = seconds
    .slice(1)
    .map((at, index) => at - (seconds[index] as number))
    .filter((gap) => gap > 0);
  return {
    inputs: seconds.length,
    perMinute: duration > 0 ? roundScore((seconds.length * 60) / duration) : null,
    secondsBetween: gaps.length > 0 ? roundScore(typical(gaps)) : null,
  };
}

/** What a sheet says of an input log. `secondsAt` turns a tick into the time for which the agent had played. */
export function describeInputs(
  inputs: readonly Input[],
  ticks: number,
  secondsAt: (tick: number) => number,
  typicalGap = median,
): Required<Pick<Findings, 'activity' | 'inputsDigest'>> {
  const first = inputs[0]?.tick ?? 0;
  return {
    activity: measureActivity(
      inputs.map(({ tick }) => secondsAt(tick)),
      secondsAt(ticks),
      typicalGap,
    ),
    inputsDigest: digestOf(inputs.map(({ tick, action }) => `${tick - first} ${action}\n`).join('')),
  };
}

/** The whole run's: the sum of the inputs, and the median over episodes of each rate. */
export function poolActivity(activities: readonly Activity[]): Activity | null {
  if (activities.length === 0) return null;
  const inputs = activities.reduce((sum, each) => sum + each.inputs, 0);
  const rates = activities.flatMap(({ perMinute }) => perMinute ?? []);
  const gaps = activities.flatMap(({ secondsBetween }) => secondsBetween ?? []);
  const middle = (values: number[]) => (values.length > 0 ? roundScore(median(values)) : null);
  return { inputs, perMinute: middle(rates), secondsBetween: middle(gaps) };
}

/** Fewer inputs than this can be the same by chance. */
const FEWEST_TELLING_INPUTS = 3;

/** The digest of an episode's inputs, where there are enough of them for a match to mean something. */
export function tellingInputs({ activity, inputsDigest }: Pick<Findings, 'activity' | 'inputsDigest'>) {
  return (activity?.inputs ?? 0) >= FEWEST_TELLING_INPUTS ? inputsDigest : undefined;
}
