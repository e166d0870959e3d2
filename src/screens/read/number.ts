import { type Comparisons, type Condition, decide, partsOf, passes, testsIn } from '../../grade/conditions.js';
import { groupBy } from '../../model/collections.js';
import type { Target } from '../known.js';
import { readDigits } from './digits.js';
import type { Ballot } from './ocr.js';
import type { LineReader } from './reader.js';
import { hasStrayStroke, type Reading } from './votes.js';

/** Each form that a number may be written in, and its value. */
const FORMS: [RegExp, (written: string) => number][] = [
  [/^\d+(:[0-5]\d){1,2}(\.\d+)?$/, (time) => time.split(':').reduce((seconds, part) => seconds * 60 + Number(part), 0)],
  [/^[1-9]\d{0,2}(([, ]\d{3})+|(\.\d{3}){2,})$/, (grouped) => Number(grouped.replace(/\D/g, ''))],
  [/^\d{1,3}(,\d{3})+\.\d+$/, (grouped) => Number(grouped.replaceAll(',', ''))],
  [/^\d+([.,]\d+)?$/, (decimal) => Number(decimal.replace(',', '.'))],
];

/**
 * The one number in a line: `Score 1,250`, `87%`, `1:05.3` in seconds, or the 3 of `3/10`. Undefined where there is
 * none or more than one, or where a character that touches it may be a digit that was misread.
 */
export function numberIn(raw: string): number | undefined {
  const match = /^(\D*?)((?<![\p{L}-])-)?(\d(?:[\d.,: ]*\d)?)(?: ?\/ ?\d[\d.,]*)?(\D*)$/u.exec(raw);
  if (!match || raw.includes('?') || hasStrayStroke(raw)) return undefined;
  const [, before = '', minus, written = '', after = ''] = match;
  if (/(^|\P{L})[OoIlSBZ|]+[.,]?$/u.test(before) || /^[.,:]?[OoIlSBZ|]+(\P{L}|$)/u.test(after)) return undefined;
  const value = FORMS.find(([form]) => form.test(written))?.[1](written);
  return value !== undefined && minus ? -value : value;
}

function meets(value: number, { number }: Target): boolean {
  const answer = decide(number as Condition<Comparisons>, (test) => ({ holds: passes(value, test), detail: '' }));
  return answer.holds === true;
}

/** The numbers at which a target's answer can change. */
function thresholdsOf({ number }: Target): number[] {
  return testsIn(number as Condition<Comparisons>).flatMap((test) => Object.values(test).flat());
}

/** Whether a target has the same answer for every number from one up to another. */
export function isSameBetween(from: number, to: number, target: Target): boolean {
  const crossed = thresholdsOf(target).filter((value) => value > from && value < to);
  const passed = [from, ...crossed.sort((a, b) => a - b), to];
  const between = passed.slice(1).map((value, n) => (value + (passed[n] as number)) / 2);
  return [...passed, ...between].every((value) => meets(value, target) === meets(from, target));
}

function asReading(raw: string): Reading {
  const value = numberIn(raw);
  return value === undefined ? { raw, text: null, kind: 'illegible' } : { raw, text: `${value}`, kind: 'listed' };
}

function tally(attempts: readonly string[]): Reading[][] {
  const votes = attempts.map(asReading).filter(({ text }) => text !== null);
  return [...groupBy(votes, ({ text }) => text).values()].sort((a, b) => b.length - a.length);
}

/** A number has no list of texts to be held against, so it needs three votes, and each vote against costs three. */
export const NUMBER_BALLOT: Ballot = {
  key: 'number',
  early(attempts) {
    const [votes = [], contrary] = tally(attempts);
    return votes.length >= 3 && !contrary ? votes[0] : undefined;
  },
  final(attempts) {
    const [[vote, ...seconding] = [], contrary = []] = tally(attempts);
    if (!vote) return { raw: attempts[0] ?? '', text: null, kind: 'illegible' };
    return 1 + seconding.length >= 3 * Math.max(1, contrary.length)
      ? vote
      : { raw: vote.raw, text: null, kind: 'near' };
  },
};

function isMixed(condition: Condition<Comparisons>): boolean {
  const parts = partsOf(condition);
  return parts.length > 0 && (Object.keys(condition).length > 1 || parts.some(isMixed));
}

/** Reads a line as a number. A reading's `text` is its value. */
export const numberReader: LineReader = {
  field: 'number',
  describe: () => 'a number',
  fault({ number }) {
    if (!isMixed(number as Condition<Comparisons>)) return undefined;
    return {
      cause: 'has a condition with more beside its "all", "any" or "not".',
      hint: 'Put each in an "all" of them.',
    };
  },
  isSame: (a, b) => JSON.stringify(a.number) === JSON.stringify(b.number),
  async read({ ocr }, { screen, line, frame, region }) {
    if (!screen.digits) return ocr.read(frame, region, NUMBER_BALLOT);
    const pixels = { width: line.region[2] * screen.size.width, height: line.region[3] * screen.size.height };
    return asReading(readDigits(screen.digits, frame, region, pixels));
  },
  test({ text, mayHaveChanged }, target) {
    if (text === null) return 'unclear';
    // It may have gone on counting up, unseen.
    if (mayHaveChanged && !isSameBetween(Number(text), Number.POSITIVE_INFINITY, target)) return 'unclear';
    return meets(Number(text), target) ? 'met' : 'unmet';
  },
};
