import { distance } from 'fastest-levenshtein';
import { groupBy } from '../../model/collections.js';

/** What several attempts to read one region of one frame come to. */
export interface Reading {
  /** What the OCR gave. */
  raw: string;
  /** The one of the rubric's texts that it is. */
  text: string | null;
  /**
   * `listed` is one of the rubric's texts. `sibling` is one of them with another number, `other` is plainly
   * something else or nothing at all, `respelled` is plainly one of them with another letter, `near` is almost one
   * of them, and `illegible` is none of these.
   */
  kind: 'listed' | 'sibling' | 'other' | 'respelled' | 'near' | 'illegible';
  /** Whether a line was hidden or changing when it was last looked at. Any `text` is from before that. */
  mayHaveChanged?: boolean;
}

/** Whether the region was read as the sort of thing that the rubric expects there. */
export function isLegible({ kind }: Reading): boolean {
  return kind === 'listed' || kind === 'sibling';
}

/** A text of this many characters may have one wrong. Never two: "complete" is two from "incomplete". */
const LENGTH_FOR_A_SLIP = 6;

function splitWords(text: string): string[] {
  const plain = text.normalize('NFKD').replace(/\p{M}/gu, '').toUpperCase();
  return plain.match(/[A-Z]+|[0-9]+|\+/g) ?? [];
}

function squeeze(text: string): string {
  return splitWords(text).join('');
}

function numbersIn(text: string): string {
  return splitWords(text)
    .filter((word) => /[0-9+]/.test(word))
    .join(' ');
}

function lettersIn(text: string): string {
  return squeeze(text).replace(/[0-9+]/g, '');
}

/** The same for two texts that no reading tells apart: case, accents, spaces and punctuation play no part. */
export function textKey(text: string): string {
  return `${squeeze(text)} ${numbersIn(text)}`.trim();
}

/** Whether the reading has the whole text in it, perhaps among other words. */
export function contains(raw: string, text: string): boolean {
  return squeeze(raw).includes(squeeze(text));
}

/** Whether a stroke stands against a digit, and may be one more, misread or half under a pointer: `1}`, but not `(1)`. */
export function hasStrayStroke(raw: string): boolean {
  return /\d[()[\]{}|\\]|[()[\]{}|\\]\d/.test(raw.replace(/\(([^()]*)\)|\[([^[\]]*)\]/g, ' $1$2 '));
}

function fits(raw: string, text: string): boolean {
  if (numbersIn(raw) !== numbersIn(text) || (hasStrayStroke(raw) && !hasStrayStroke(text))) return false;
  const slips = distance(squeeze(raw), squeeze(text));
  if (slips === 0) return true;
  // One letter too many that touches a number may be its last digit: "Level 1O".
  if (/\d\p{L}/u.test(raw) && !/\d\p{L}/u.test(text)) return false;
  // A letter by itself or a Roman numeral does the work of a digit: "Rank A", "Stage II".
  const labels = splitWords(text).filter((word) => /^([A-Z]|[IVX]+)$/.test(word));
  return (
    slips === 1 && squeeze(text).length >= LENGTH_FOR_A_SLIP && labels.every((word) => splitWords(raw).includes(word))
  );
}

/** The one character that a reading has wrong, such as "M>W". Undefined where it has none. */
export function slipOf(raw: string, text: string): string | undefined {
  // Most fonts draw these two alike.
  const [read = '', wanted = ''] = [raw, text].map((each) => squeeze(each).replaceAll('L', 'I'));
  if (read === wanted) return undefined;
  const at = [...wanted, ''].findIndex((letter, n) => letter !== read[n]);
  return `${read.length > wanted.length ? '' : wanted[at]}>${read.length < wanted.length ? '' : read[at]}`;
}

const slipIn = ({ raw, text }: Reading) => (text === null ? undefined : slipOf(raw, text));

/** The text that a reading is: it fits, with digits exact, and is closer than to any other. */
export function textRead(raw: string, texts: readonly string[]): string | undefined {
  const apart = (text: string) => distance(textKey(raw), textKey(text));
  return texts.find(
    (text) => fits(raw, text) && texts.every((rival) => textKey(rival) === textKey(text) || apart(text) < apart(rival)),
  );
}

/** What an attempt is a vote for. Extra words are a vote against: one way of reading may drop a red "NOT". */
function castVote(raw: string, texts: readonly string[]): Reading | undefined {
  const text = textRead(raw, texts);
  if (text !== undefined) return { raw, text, kind: 'listed' };
  const digits = (of: string) => numbersIn(of).replaceAll(' ', '');
  const renumbered = (of: string) =>
    digits(of) !== '' && digits(of) !== digits(raw) && lettersIn(of) === lettersIn(raw);
  if (digits(raw) !== '' && texts.some(renumbered) && !texts.some((of) => squeeze(of) === squeeze(raw))) {
    return { raw, text: null, kind: 'sibling' };
  }
  const extended = (of: string) => contains(raw, of) && lettersIn(raw).length >= lettersIn(of).length + 2;
  return texts.some(extended) ? { raw, text: null, kind: 'other' } : undefined;
}

function tally(readings: Reading[]): Reading[][] {
  const votes = groupBy(readings, ({ text, raw }) => textKey(text ?? raw));
  return [...votes.values()].sort((a, b) => b.length - a.length);
}

function countVotes(attempts: readonly string[], texts: readonly string[]): Reading[][] {
  return tally(attempts.flatMap((raw) => castVote(raw, texts) ?? []));
}

/** The reading, once no more attempts are needed: two agree, or three on a number, and none has said otherwise or slipped. */
export function earlyReading(attempts: readonly string[], texts: readonly string[]): Reading | undefined {
  const [[vote, ...seconding] = [], contrary] = countVotes(attempts, texts);
  if (!vote || contrary || [vote, ...seconding].some(slipIn)) return undefined;
  return seconding.length >= (numbersIn(vote.raw) ? 2 : 1) ? vote : undefined;
}

/** The reading when every attempt has been made. Words need one vote and a number two, and each vote against costs three. */
export function finalReading(attempts: readonly string[], texts: readonly string[]): Reading {
  // Extra words that only one attempt saw are bits of the picture behind.
  const votes = countVotes(attempts, texts).filter((same) => same.length > 1 || same[0]?.kind !== 'other');
  const [[vote, ...seconding] = [], contrary = []] = votes;
  if (vote) {
    const needed = Math.max(vote.text && !numbersIn(vote.text) ? 1 : 2, 3 * contrary.length);
    return 1 + seconding.length >= needed
      ? commonestSpelling([vote, ...seconding])
      : { raw: vote.raw, text: null, kind: 'near' };
  }

  const legible = attempts.filter((raw) => squeeze(raw).length >= 2);
  const near = legible.find((raw) => texts.some((text) => isNear(raw, text)));
  if (near !== undefined) return { raw: near, text: null, kind: 'near' };
  return commonestReading(attempts);
}

/** Slips differ from one way of reading to the next. Where nearly all have the same one, that is what is written. */
function commonestSpelling(votes: [Reading, ...Reading[]]): Reading {
  const exact = votes.filter((vote) => !slipIn(vote));
  const [[slipped, ...alike] = []] = [...groupBy(votes.filter(slipIn), slipIn).values()].sort(
    (a, b) => b.length - a.length,
  );
  const count = 1 + alike.length;
  if (!slipped || count <= exact.length) return exact[0] ?? votes[0];
  return count >= 3 && count >= 0.7 * votes.length ? { raw: slipped.raw, text: null, kind: 'respelled' } : slipped;
}

/** What most attempts say, as `other`. It is `illegible` where they do not agree. */
export function commonestReading(attempts: readonly string[]): Reading {
  const legible = attempts.filter((raw) => squeeze(raw).length >= 2);
  const [[same, again] = []] = tally(legible.map((raw) => ({ raw, text: null, kind: 'other' })));
  // Over a busy picture, a few ways of reading can lose the same letters, and so agree on other words.
  const plain = same && again && 2 * legible.filter((raw) => isNear(raw, same.raw)).length > attempts.length;
  return plain ? same : { raw: legible[0] ?? '', text: null, kind: 'illegible' };
}

function isNear(raw: string, text: string): boolean {
  return distance(squeeze(raw), squeeze(text)) <= Math.max(1, squeeze(text).length / 3);
}
