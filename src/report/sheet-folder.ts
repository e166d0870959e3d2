import { basename, resolve } from 'node:path';
import { digestOf, hexOf } from '../model/digest.js';
import { UsageError, type Wording } from '../model/errors.js';
import type { Sheet } from '../model/generated/sheet.js';
import { hasMoreValues } from '../model/json.js';
import { describeBytes, LIMITS } from '../model/limits.js';
import { count } from '../model/wording.js';

export const SHEET = 'sheet.json';
export const SHEET_SEAL = 'sheet.seal.json';

/** A sheet's files, by their paths from its folder. */
export type SheetFiles = ReadonlyMap<string, Uint8Array | string>;

/** One rule for whoever writes a sheet and whoever reads it. @throws UsageError */
export function checkSheetSize(text: string, name: string): void {
  const refuse = (cause: string) => new UsageError(`${name} ${cause}.`, { code: 'too-large' });
  if (Buffer.byteLength(text) > LIMITS.sheetBytes)
    throw refuse(`is over the limit of ${describeBytes(LIMITS.sheetBytes)}`);
  if (hasMoreValues(text, LIMITS.sheetValues)) throw refuse(`has more than ${LIMITS.sheetValues} values`);
}

/** The run's own name, and a mark of its path, evidence and rubric, so that no other sheet shares the folder. */
export function folderName(shown: string, { evidence, rubric }: Sheet, isRevealed = false): string {
  const name = basename(resolve(shown))
    .replace(/\.zip$/i, '')
    .replace(/[^\p{L}\p{N}_-]+/gu, '_');
  const mark = hexOf(digestOf(`${resolve(shown)} ${evidence} ${rubric?.digest}`)).slice(0, 10);
  return `${[...name].slice(0, 50).join('')}-${mark}${isRevealed ? '-revealed' : ''}`;
}

const reviewsOn = ({ episodes }: Sheet) => episodes.flatMap(({ reviews }) => reviews ?? []);

function countUnjudged({ episodes }: Sheet): number {
  return episodes.filter(({ counts, verdict }) => counts && verdict === 'unscored').length;
}

/** What would be lost if `next` took the place of `kept`, or null. */
export function lossInReplacing(kept: Sheet, next: Sheet): Wording | null {
  const disclosed = new Set(reviewsOn(next).map(({ digest }) => digest));
  const dropped = reviewsOn(kept).filter(({ digest, effect }) => effect === 'applied' && !disclosed.has(digest));
  if (dropped.length > 0)
    return (option) => `it has ${count(dropped.length, 'review')} that the new one lacks. Give ${option('reviews')}`;
  if (next.secrets && !kept.secrets)
    return 'it may be public, and the new one shows held-out games. Write that elsewhere';
  const isSame = kept.evidence === next.evidence && kept.rubric?.digest === next.rubric?.digest;
  if (isSame && countUnjudged(next) > countUnjudged(kept))
    return 'it judges episodes that the new one leaves unscored. Mend what stopped them';
  const hasNewReview =
    disclosed.size > reviewsOn(kept).length && reviewsOn(next).every(({ reviewer }) => reviewer.name);
  if (isSame && kept.trust === 'attested' && next.trust !== 'attested' && !hasNewReview)
    return (option) => `it is attested, and the new one is not. Give the ${option('trust')} that lists its recorder`;
  return null;
}
