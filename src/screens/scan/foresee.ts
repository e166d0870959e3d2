// To start ffmpeg costs more than to decode a clip. So a confirmation looks ahead in the samples, and has the clips of
// later ones decoded with its own. Only those with the very same regions are, so no frame differs for it.
import { splitIntoRuns } from '../../model/collections.js';
import { enclose } from '../../model/region.js';
import { CANDIDATE, type FrameLayout, type Match, SURE } from '../find/match.js';
import { usualPlacements } from '../find/usual-places.js';
import type { KnownScreen } from '../known.js';
import type { ClipReader } from './clip.js';
import { type Confirmation, type Confirming, confirmCandidates } from './confirm.js';
import { type Candidate, regionsNeeded } from './locate.js';
import type { TimedSample } from './sample.js';
import { isRetried } from './track.js';

type Found = Omit<Candidate, 'usual'>;

/** The samples at which a confirmation is all but sure to be tried, each with its candidates. */
export type Foreseen = [timeMs: number, Found[]][];

/** Those are the first of each appearance that is plainly its screen, and those at which its numbers are read again. */
export function foresee(samples: TimedSample[], screens: readonly KnownScreen[]): Foreseen {
  const results = screens.filter(({ result }) => result !== 'progress');
  const matchOf = ([, { matches }]: TimedSample, screen: KnownScreen) => matches.get(screen) as Match;
  const tried = results.flatMap((screen) => {
    const isUp = (sample: TimedSample) => matchOf(sample, screen).likeness >= SURE;
    const hasNumber = screen.lines.some(({ target }) => target.number);
    return splitIntoRuns(samples, (a, b) => isUp(a) === isUp(b))
      .filter(([first]) => isUp(first))
      .flatMap((run) => run.filter((_, n) => n === 0 || (hasNumber && (isRetried(n + 1) || n === run.length - 1))));
  });
  const candidatesIn = (sample: TimedSample) =>
    results.map((screen) => ({ screen, ...matchOf(sample, screen) })).filter(({ likeness }) => likeness >= CANDIDATE);
  return tried.sort(([a], [b]) => a - b).map((sample) => [sample[0], candidatesIn(sample)]);
}

export async function confirmWithForesight(
  context: Confirming & { clipAt: ClipReader; layout: FrameLayout; foreseen: Foreseen },
  sampleMs: number,
  found: Found[],
): Promise<Confirmation[]> {
  const { clipAt, layout, foreseen } = context;
  const withUsual = (each: Found) => ({ ...each, usual: usualPlacements(each.screen, layout) });
  const regionsOf = (some: Found[]) => some.flatMap((each) => regionsNeeded(context, withUsual(each)));
  const kept = regionsOf(found);
  const later = foreseen.filter(([ms, some]) => ms > sampleMs && `${enclose(regionsOf(some))}` === `${enclose(kept)}`);
  const clip = await clipAt(
    sampleMs,
    kept,
    later.map(([ms]) => ms),
  );
  return confirmCandidates(context, clip, found.map(withUsual));
}
