import type { Page } from 'tesseract.js';
import { digestOf } from '../../model/digest.js';
import type { Frame } from '../../model/engine.js';
import type { Region } from '../../model/region.js';
import { crop, encodePage } from '../../system/image.js';
import { type Contrast, liftInk } from './ink.js';
import { holdWorker, prepareWorker, recognize } from './ocr-worker.js';
import type { Reading } from './votes.js';

export type Ocr = ReturnType<typeof openOcr>;

/** How the attempts to read a region become one reading. */
export interface Ballot {
  /** The same for ballots that count alike. */
  key: string;
  /** The reading, once no more attempts are needed. */
  early(attempts: readonly string[]): Reading | undefined;
  final(attempts: readonly string[]): Reading;
}

/** A way to lift the letters, the height in pixels to give a line, and how much to narrow it. */
type Way = [Contrast, number, number];

const WAYS: Way[] = [
  ['colour', 30, 1],
  ['brightness', 22, 1],
  ['colour', 20, 1],
  ['light-strokes', 28, 1],
  ['brightness', 32, 0.75],
  ['colour', 32, 0.7],
  ['light-strokes', 20, 0.85],
  ['white-strokes', 24, 1],
  ['dark-strokes', 26, 1],
  ['colour', 15, 1],
];
/** Small type is tried in these first, since the others throw away the greys that tell its 5 from an S. */
const SMALL_WAYS: Way[] = [
  ['shades', 30, 1],
  ['shades', 18, 1],
  ['brightness', 26, 0.8],
  ['shades', 24, 0.8],
  ['shades', 38, 1],
];
/** In a line under this many pixels high, a word's digits count only from this confidence, out of 100. */
const SMALL_LINE_PIXELS = 14;
const SMALL_CONFIDENCE = 80;
/** Under this many, a 9 can read as 8 with full confidence, so no digit counts. */
const LEAST_DIGIT_PIXELS = 7;
const LONGEST_SIDE_PIXELS = 1600;
const MARGIN_PIXELS = 10;
const MOST_CHARACTERS = 200;
const MOST_RECENT = 200;

/** A still screen gives the same crop in frame after frame, and often in each episode of a game. */
const recent = new Map<string, Reading>();

export function openOcr() {
  return { read, prepare: prepareWorker, close: holdWorker() };
}

/** Reads a region in several ways, until it is clear what it says. */
async function read(frame: Frame, region: Region, ballot: Ballot): Promise<Reading> {
  const cropped = crop(frame, region);
  const key = JSON.stringify([digestOf(cropped.rgb), cropped.width, ballot.key]);
  const reading = recent.get(key) ?? (await readCrop(cropped, ballot));
  if (recent.size >= MOST_RECENT) recent.clear();
  recent.set(key, reading);
  return reading;
}

async function attempt(cropped: Frame, [contrast, lineHeight, narrowing]: Way) {
  const ink = liftInk(cropped, contrast);
  if (!ink) return null;
  const { width, height } = ink;
  const scale = Math.min(lineHeight / ink.lineHeight, LONGEST_SIDE_PIXELS / width, LONGEST_SIDE_PIXELS / height);
  const size = { width: Math.ceil(width * scale * narrowing), height: Math.ceil(height * scale) };
  const picture = await encodePage(ink, size, MARGIN_PIXELS);
  const isSmall = ink.lineHeight < SMALL_LINE_PIXELS;
  const data = await recognize(picture, isSmall);
  const text = isSmall ? withSureDigits(data, contrast, ink.lineHeight) : data.text;
  return text.trim().replace(/\s+/g, ' ').slice(0, MOST_CHARACTERS);
}

async function readCrop(cropped: Frame, ballot: Ballot): Promise<Reading> {
  const ink = liftInk(cropped, 'colour');
  const ways = ink ? [...(ink.lineHeight < SMALL_LINE_PIXELS ? SMALL_WAYS : []), ...WAYS] : [];
  const attempts: string[] = [];
  const ordinary: string[] = [];
  for (const way of ways) {
    const raw = await attempt(cropped, way);
    if (raw === null) continue;
    attempts.push(raw);
    if (WAYS.includes(way)) ordinary.push(raw);
    const early = ballot.early(attempts);
    if (early) return early;
  }
  if (attempts.length === 0) return { raw: '', text: null, kind: 'other' };
  const reading = ballot.final(attempts);
  // The ways for small type also keep faint bits of the lines around, which must not hide plainly other words.
  const plain = reading.kind === 'illegible' ? ballot.final(ordinary) : reading;
  return plain.kind === 'other' ? plain : reading;
}

/**
 * Small type, with question marks for its digits if any is in doubt. A blurred 9 reads as 8 in every way alike, and only
 * the confidence shows it. That of the label beside it says nothing of the digits. Strokes a pixel wide break when they
 * are picked by colour, and are then read surely and wrongly.
 */
function withSureDigits({ text, blocks }: Page, contrast: Contrast, lineHeight: number): string {
  const lines = (blocks ?? []).flatMap(({ paragraphs }) => paragraphs).flatMap((paragraph) => paragraph.lines);
  const numbers = lines.flatMap(({ words }) => words).filter((word) => /\d/.test(word.text));
  const canTell = !contrast.endsWith('strokes') && lineHeight >= LEAST_DIGIT_PIXELS;
  const isSure = canTell && numbers.every(({ confidence }) => confidence >= SMALL_CONFIDENCE);
  return isSure ? text : text.replace(/\d/g, '?');
}
