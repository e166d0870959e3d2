import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import type { Worker } from 'tesseract.js';
import { digestOf } from '../../model/digest.js';
import type { Frame } from '../../model/engine.js';
import { UnscoredError } from '../../model/errors.js';
import type { Region } from '../../model/region.js';
import { crop, encodePage } from '../../system/image.js';
import { type Contrast, liftInk } from './ink.js';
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

/** Each is a way to lift the letters, the height in pixels to give a line, and how much to narrow it. */
const WAYS: [Contrast, number, number][] = [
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
/** In a line under this many pixels high, digits count only from this confidence, out of 100. */
const SMALL_LINE_PIXELS = 14;
const SMALL_CONFIDENCE = 80;
const LONGEST_SIDE_PIXELS = 1600;
const MARGIN_PIXELS = 10;
const MOST_CHARACTERS = 200;

/** Each has a worker of its own, since a worker adapts to what it has read. */
export function openOcr() {
  let worker: Promise<Worker> | undefined;
  // A still screen gives the same crop in frame after frame.
  const recent = new Map<string, Reading>();

  async function attempt(cropped: Frame, [contrast, lineHeight, narrowing]: (typeof WAYS)[number]) {
    const ink = liftInk(cropped, contrast);
    if (!ink) return null;
    const { width, height } = ink;
    const scale = Math.min(lineHeight / ink.lineHeight, LONGEST_SIDE_PIXELS / width, LONGEST_SIDE_PIXELS / height);
    const size = { width: Math.ceil(width * scale * narrowing), height: Math.ceil(height * scale) };
    const picture = await encodePage(ink, size, MARGIN_PIXELS);
    worker ??= startWorker();
    const { data } = await (await worker).recognize(picture).catch(failed);
    const raw = data.text.trim().replace(/\s+/g, ' ').slice(0, MOST_CHARACTERS);
    // A small, blurred 9 reads as 8 in every way alike, and only the confidence shows it.
    return ink.lineHeight < SMALL_LINE_PIXELS && data.confidence < SMALL_CONFIDENCE ? raw.replace(/\d/g, '?') : raw;
  }

  async function readCrop(cropped: Frame, ballot: Ballot): Promise<Reading> {
    const attempts: string[] = [];
    for (const way of WAYS) {
      const raw = await attempt(cropped, way);
      if (raw === null && way === WAYS[0]) break;
      if (raw === null) continue;
      attempts.push(raw);
      const early = ballot.early(attempts);
      if (early) return early;
    }
    return attempts.length === 0 ? { raw: '', text: null, kind: 'other' } : ballot.final(attempts);
  }

  return {
    /** Reads a region in several ways, until it is clear what it says. */
    async read(frame: Frame, region: Region, ballot: Ballot): Promise<Reading> {
      const cropped = crop(frame, region);
      const key = JSON.stringify([digestOf(cropped.rgb), cropped.width, ballot.key]);
      const reading = recent.get(key) ?? (await readCrop(cropped, ballot));
      if (recent.size >= 100) recent.clear();
      recent.set(key, reading);
      return reading;
    },
    /** Starts the worker now, so that the first reading need not wait for it. */
    prepare() {
      worker ??= startWorker();
      // A failure is thrown at the first reading, if there is one.
      worker.catch(() => {});
    },
    async close() {
      await (await worker?.catch(() => undefined))?.terminate();
    },
  };
}

async function startWorker(): Promise<Worker> {
  const { createWorker, OEM, PSM } = (await import('tesseract.js')).default;
  const data = dirname(createRequire(import.meta.url).resolve('@tesseract.js-data/eng'));
  // Without these two it would download its data, and leave a copy in the working directory.
  const local = { langPath: join(data, '4.0.0_best_int'), cacheMethod: 'none' };
  // A failure to load the data reaches only the error handler, and leaves the promise open.
  const worker = await new Promise<Worker>((resolve, reject) => {
    createWorker('eng', OEM.LSTM_ONLY, { ...local, errorHandler: reject }).then(resolve, reject);
  }).catch(failed);
  const settings = { user_defined_dpi: '300', tessedit_do_invert: '0', debug_file: '/dev/null' };
  await worker.setParameters({ tessedit_pageseg_mode: PSM.SINGLE_BLOCK, ...settings });
  return worker;
}

function failed(): never {
  throw new UnscoredError('verifier-fault', 'tesseract.js failed.', {
    hint: 'Install tickproof again, with its dependencies.',
  });
}
