import { climb } from '../grade/ladder.js';
import { groupBy } from '../model/collections.js';
import type { Rung } from '../model/generated/sheet.js';
import { clockTime } from '../model/wording.js';
import type { KnownScreen, VideoRung } from './known.js';
import type { LineReading } from './read/lines.js';
import { readerOf } from './read/table.js';

/** One of a rubric's screens, confirmed in a recording. */
export interface ScreenResult {
  seconds: number;
  screen: string;
  result: KnownScreen['result'];
  /** The same for screens that were up together, which are one result. */
  moment: number;
  /** What was read in each region that the screen's rungs name. */
  lines: LineReading[];
  /** For a counter, the rung that it has met. */
  rung?: string;
}

export interface Payment<T> {
  ladder: Rung[];
  /** One for each moment, with the rung that it paid. */
  results: { result: T; rung: string | null }[];
  /** Wins that would have paid a rung, had its line been legible. */
  unread: { result: T; rung: VideoRung }[];
}

/**
 * Goes through the results in order of time. A win pays the lowest unpaid rung if it meets that one, or nothing.
 * A counter's rung that has been met is paid as soon as it is the lowest.
 */
export function payLadder<T extends ScreenResult>(rungs: readonly VideoRung[], found: readonly T[]): Payment<T> {
  const moments = groupBy(found, ({ result, moment, rung }) => `${result} ${moment} ${rung}`);
  const paid: T[] = [];
  const results: Payment<T>['results'] = [];
  const unread: Payment<T>['unread'] = [];
  const spare: T[][] = [];
  for (const screens of moments.values()) {
    const rung = rungs[paid.length];
    const paying = rung && screens.find((result) => test(result, rung) === 'met');
    results.push({ result: paying ?? screens[0], rung: rung && paying ? rung.name : null });
    if (paying) paid.push(paying);
    else spare.push(screens);
    const unclear = rung && !paying && screens.find((result) => test(result, rung) === 'unclear');
    if (rung && unclear) unread.push({ result: unclear, rung });
    for (let next = rungs[paid.length]; next; next = rungs[paid.length]) {
      const counted = results.find(({ result }) => result.rung === next.name);
      if (!counted) break;
      counted.rung = next.name;
      paid.push(counted.result);
    }
  }

  const evidence = rungs.map((rung, n) => {
    const { name, points } = rung;
    const paying = paid[n];
    const how = paying?.result === 'progress' ? 'Reached' : 'Won';
    if (paying) return { name, points, met: true, detail: `${how} at ${clockTime(paying.seconds)}.` };
    const which = spare.findIndex((screens) => screens.some((result) => test(result, rung) === 'met'));
    const early = which < 0 ? undefined : spare.splice(which, 1)[0]?.[0];
    if (!early) return { name, points, met: false };
    const detail = `Shown at ${clockTime(early.seconds)}, before the rung under it had paid.`;
    return { name, points, met: n > paid.length, detail };
  });
  return { ladder: climb(evidence), results, unread };
}

/** `unclear` is a win whose line may be the rung's. */
function test(found: ScreenResult, rung: VideoRung): 'met' | 'unclear' | 'unmet' {
  if (found.result === 'loss' || found.screen !== rung.screen) return 'unmet';
  if (found.result === 'progress') return found.rung === rung.name ? 'met' : 'unmet';
  return testLines(found.lines, rung);
}

/** Whether what was read on a rung's screen meets it. */
export function testLines(lines: readonly LineReading[], { reads }: VideoRung): 'met' | 'unclear' | 'unmet' {
  if (!reads) return 'met';
  const line = lines.find(({ region }) => String(region) === String(reads.region));
  return line ? readerOf(reads).test(line, reads) : 'unmet';
}
