import type { Frame } from '../../model/engine.js';
import { place, type Region } from '../../model/region.js';
import type { KnownScreen } from '../known.js';
import { coverOfLine, isLineCutOff } from './hidden.js';
import type { ReadingContext, ShownLine } from './reader.js';
import { readerOf } from './table.js';
import { isLegible, type Reading, textKey } from './votes.js';

/** What a line of a screen says. `region` is the rubric's. */
export type LineReading = Reading & { region: readonly number[] };

/** Each of a screen's lines, in a frame where its screenshot lies at `placement`. */
export async function readLines(
  context: ReadingContext,
  screen: KnownScreen,
  frame: Frame,
  placement: Region,
): Promise<LineReading[]> {
  const readings: LineReading[] = [];
  for (const line of screen.lines) {
    const shown = { screen, line, frame, region: place(line.region, placement) };
    const reading = await readerOf(line.target).read(context, shown);
    const hidden: Reading = { raw: reading.raw, text: null, kind: 'near', mayHaveChanged: true };
    readings.push({ region: line.region, ...(mayBeHidden(shown, reading) ? hidden : reading) });
  }
  return readings;
}

function mayBeHidden(shown: ShownLine, reading: Reading): boolean {
  if (isLineCutOff(shown)) return true;
  // A picture that matches has been seen whole.
  if (shown.line.target.like && isLegible(reading)) return false;
  const cover = coverOfLine(shown);
  return cover !== undefined && !(cover.isAllOver && isLegible(reading));
}

/** `near`, unless the frames all say the same. */
export function commonReading(readings: Reading[]): Reading {
  const [first = { raw: '', text: null, kind: 'illegible' }] = readings;
  const said = ({ raw, text, kind }: Reading) => `${kind} ${kind === 'illegible' ? '' : (text ?? textKey(raw))}`;
  if (readings.every((reading) => said(reading) === said(first))) return followedBy(first, readings.at(-1));
  const mayHaveChanged = readings.every(isLegible) || readings.some((reading) => reading.mayHaveChanged);
  return { raw: first.raw, text: null, kind: 'near', mayHaveChanged };
}

/** A reading that stands for want of a better one, marked if the line was hidden or changing in a later one. */
export function followedBy<T extends Reading>(before: T, later: Reading | undefined): T {
  return later?.mayHaveChanged && !before.mayHaveChanged ? { ...before, mayHaveChanged: true } : before;
}

/** Marks the numbers among a screen's lines that may not have finished counting. */
export function markCounting<T extends Reading>(
  { lines }: KnownScreen,
  readings: T[],
  mayGoOn: (reading: T, n: number) => boolean,
): T[] {
  return readings.map((reading, n) =>
    lines[n]?.target.number && isLegible(reading) && mayGoOn(reading, n)
      ? { ...reading, mayHaveChanged: true }
      : reading,
  );
}

/** Whether none of a screen's lines is legible yet. One may be written after its header, or be covered at first. */
export function awaitsLine(lines: readonly Reading[]): boolean {
  return lines.length > 0 && !lines.some(isLegible);
}
