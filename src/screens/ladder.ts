import { climb } from '../grade/ladder.js';
import type { Rung } from '../model/generated/sheet.js';
import type { VideoRules } from '../model/rubric.js';
import { clockTime } from '../model/wording.js';
import { contains, type Reading, textKey } from './reading.js';

type VideoRung = VideoRules['ladder'][number];

/** One of a rubric's screens, confirmed in a recording. */
export interface ScreenResult {
  seconds: number;
  screen: string;
  result: 'win' | 'loss';
  /** The same for screens that were up together, which are one result. */
  moment: number;
  /** What was read in each region that the screen's rungs name. */
  lines: (Reading & { region: readonly number[] })[];
}

export interface Payment<T> {
  ladder: Rung[];
  /** One for each moment, with the rung that it paid. */
  results: { result: T; rung: string | null }[];
  /** Wins that would have paid a rung, had its line been legible. */
  unread: { result: T; rung: VideoRung }[];
}

/** Goes through the results in order of time. Each pays the lowest unpaid rung if it meets that one, or nothing. */
export function payLadder<T extends ScreenResult>(rungs: readonly VideoRung[], found: readonly T[]): Payment<T> {
  const moments = new Map<string, [T, ...T[]]>();
  for (const result of found) {
    const key = `${result.result} ${result.moment}`;
    moments.set(key, [...(moments.get(key) ?? []), result] as [T, ...T[]]);
  }
  const paidAt: number[] = [];
  const results: Payment<T>['results'] = [];
  const unread: Payment<T>['unread'] = [];
  const spare: T[][] = [];
  for (const screens of moments.values()) {
    const rung = rungs[paidAt.length];
    const paying = rung && screens.find((result) => meets(result, rung));
    results.push({ result: paying ?? screens[0], rung: rung && paying ? rung.name : null });
    if (paying) paidAt.push(paying.seconds);
    else spare.push(screens);
    const unclear = rung && !paying && screens.find((result) => isUnclear(result, rung));
    if (rung && unclear) unread.push({ result: unclear, rung });
  }

  const evidence = rungs.map((rung, n) => {
    const { name, points } = rung;
    const paid = paidAt[n];
    if (paid !== undefined) return { name, points, met: true, detail: `Won at ${clockTime(paid)}.` };
    const which = spare.findIndex((screens) => screens.some((result) => meets(result, rung)));
    const early = which < 0 ? undefined : spare.splice(which, 1)[0]?.[0];
    if (!early) return { name, points, met: false };
    const detail = `Shown at ${clockTime(early.seconds)}, before the rung under it had paid.`;
    return { name, points, met: n > paidAt.length, detail };
  });
  return { ladder: climb(evidence), results, unread };
}

function lineFor(result: ScreenResult, { reads }: VideoRung): Reading | undefined {
  return result.lines.find(({ region }) => String(region) === String(reads?.region));
}

function meets(result: ScreenResult, rung: VideoRung): boolean {
  if (result.result !== 'win' || result.screen !== rung.screen) return false;
  const text = lineFor(result, rung)?.text;
  return !rung.reads || (typeof text === 'string' && textKey(text) === textKey(rung.reads.text));
}

function isUnclear(result: ScreenResult, rung: VideoRung): boolean {
  const line = result.screen === rung.screen ? lineFor(result, rung) : undefined;
  if (!line || !rung.reads || line.kind === 'listed') return false;
  const [{ raw, kind }, { text }] = [line, rung.reads];
  // The picture behind a line can add a stray number or letters to it, or swallow a part, in every frame alike.
  const numbersIn = (words: string) => words.match(/\d+/g)?.length ?? 0;
  if (kind === 'sibling') return contains(raw, text) && numbersIn(raw) > numbersIn(text);
  return kind !== 'other' || contains(raw, text) || (textKey(raw) !== '' && contains(text, raw));
}
