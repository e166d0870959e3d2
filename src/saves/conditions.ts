import { type Answer, type Comparisons, type Condition, decide, passes, testsIn } from '../grade/conditions.js';
import type { Condition as Written } from '../model/generated/rubric-saves.js';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { clip } from '../model/wording.js';
import { SaveDamage } from './damage.js';
import { compileGlob } from './globs.js';
import { compilePath } from './path.js';

/** It holds if a value at that path, in a file of that kind, passes. */
export interface SaveTest extends Comparisons {
  file: string;
  path?: string;
  /** Keeps only the values whose own name matches this glob. */
  key?: string;
}

const MOST_VALUES_SHOWN = 20;

/** The schema makes every field optional, so that freezing can say in plain words which form a condition lacks. */
export const asCondition = (written: Written) => written as Condition<SaveTest>;

export function testsOf({ ladder, cheats = [] }: Pick<SaveRules, 'ladder' | 'cheats'>): SaveTest[] {
  return [...ladder, ...cheats].flatMap(({ when }) => testsIn(asCondition(when)));
}

function describe(file: string, location: (string | number)[], value: Json): string {
  const place = location.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  const what = clip(place.replace(/^\./, ''), 200);
  if (typeof value === 'object' && value !== null) return what ? `${file} has ${what}` : `there is ${file}`;
  return `${file} has ${what || '$'} = ${typeof value === 'string' ? JSON.stringify(clip(value, 80)) : value}`;
}

/** The numbers that a text with commas may stand for. Games write them as the player's system does. */
function numbersWritten(text: string): number[] {
  if (text.length > 60 || !text.includes(',')) return [];
  const withDecimalComma = /^[-+]?(\d+|\d{1,3}(\.\d{3})+),\d+$/.test(text);
  const withThousands = /^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(text);
  return [
    ...(withDecimalComma ? [Number(text.replaceAll('.', '').replace(',', '.'))] : []),
    ...(withThousands ? [Number(text.replaceAll(',', ''))] : []),
  ];
}

/** A Mac may write an accent apart from its letter, and the text is the same. */
const composed = <Value>(value: Value) => (typeof value === 'string' ? (value.normalize('NFC') as Value) : value);

/** @throws SaveDamage where the answer depends on what a comma means, as it may in `1,250`. */
function valuePasses(value: Json, test: SaveTest): boolean {
  const compared = [
    test.equals,
    test.atLeast,
    test.atMost,
    test.above,
    test.below,
    ...(test.oneOf ?? []),
    ...(test.noneOf ?? []),
  ];
  const numbers =
    typeof value === 'string' && compared.some((each) => typeof each === 'number') ? numbersWritten(value) : [];
  const [answer = passes(value, test), other = answer] = numbers.map((number) => passes(number, test));
  if (answer !== other)
    throw new SaveDamage(`its ${value} may mean ${numbers.join(' or ')}, and a condition depends on which`);
  return answer;
}

/**
 * Makes a test ready to run on files. It answers null where the file has nothing at its path, and tells of the first
 * value that passes, or with `showsAll` of each. @throws SaveDamage, when it runs.
 */
export function compileTest(test: SaveTest, showsAll = false): (document: Json, file: string) => Answer | null {
  const path = compilePath(test.path ?? '$');
  const { equals, oneOf, noneOf } = test;
  const wanted = { ...test, equals: composed(equals), oneOf: oneOf?.map(composed), noneOf: noneOf?.map(composed) };
  const key = test.key === undefined ? null : compileGlob(test.key);

  function* valuesIn(document: Json): Generator<[location: (string | number)[], value: Json]> {
    for (const { location, value } of path.find(document)) {
      const name = location.findLast((step) => typeof step === 'string') ?? '';
      if (key && (name.length > LIMITS.savePath || !key.test(composed(name)))) continue;
      // A list stands for its items.
      if (!Array.isArray(value)) yield [location, value as Json];
      else for (const [index, item] of value.entries()) yield [[...location, index], item as Json];
    }
  }

  return (document, file) => {
    const passing: string[] = [];
    let passed = 0;
    let failed = 0;
    let firstFailing = '';
    for (const [location, value] of valuesIn(document)) {
      if (!valuePasses(composed(value), wanted)) {
        if (failed++ === 0) firstFailing = describe(file, location, value);
        continue;
      }
      if (passed++ < MOST_VALUES_SHOWN) passing.push(describe(passed === 1 ? file : 'it', location, value));
      if (!showsAll) break;
    }
    const more = passed > passing.length ? `, and ${passed - passing.length} more` : '';
    if (passed > 0) return { holds: true, detail: passing.join(', ') + more };
    return failed === 0 ? null : { holds: false, detail: failed > 1 ? `${firstFailing}, among others` : firstFailing };
  };
}

/** The answer of one test over two files: it holds if it does in either. */
export function either(a: Answer | undefined, b: Answer | undefined): Answer | undefined {
  const rank = (answer: Answer | undefined) => [undefined, false, null, true].indexOf(answer?.holds);
  return rank(b) > rank(a) ? b : a;
}

function absent({ file, path = '$', key }: SaveTest): Answer {
  const where = `${clip(path, 200)}${key === undefined ? '' : ` named ${key}`}`;
  const detail = where === '$' ? `there is no ${file} file` : `no ${file} file has ${where}`;
  return { holds: false, detail, absent: true };
}

/** Decides a condition from the answers of its tests. A test has none where no file has a value for it. */
export function decideSave(when: Written, answerTo: (test: SaveTest) => Answer | undefined): Answer {
  return decide(asCondition(when), (test) => answerTo(test) ?? absent(test));
}
