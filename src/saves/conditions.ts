import { JSONPathEnvironment, type JSONPathQuery } from 'json-p3';
import type { Condition } from '../model/generated/rubric-saves.js';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { clip } from '../model/wording.js';
import { patternOf } from './globs.js';
import { decimalOf } from './typed.js';

/** Whether a condition holds, and the file and value that decided it. Null where a damaged file might. */
export interface Answer {
  holds: boolean | null;
  detail: string;
}

// Each level of XML is a list and an object.
const jsonPath = new JSONPathEnvironment({ maxRecursionDepth: 2 * LIMITS.nesting + 10 });

/** @throws unless the path follows RFC 9535. */
export function compilePath(path: string): JSONPathQuery {
  return jsonPath.compile(path);
}

export function partsOf({ all, any, not }: Condition): Condition[] {
  return all ?? any ?? (not ? [not] : []);
}

/** The conditions that read a file. */
export function testsOf({ ladder, cheats = [] }: Pick<SaveRules, 'ladder' | 'cheats'>): Condition[] {
  const within = (each: Condition): Condition[] => (each.file === undefined ? partsOf(each).flatMap(within) : [each]);
  return [...ladder, ...cheats].flatMap(({ when }) => within(when));
}

function passes(value: Json, { equals, oneOf, noneOf, atLeast, atMost, above, below }: Condition): boolean {
  const number = typeof value === 'number' ? value : typeof value === 'string' ? decimalOf(value) : Number.NaN;
  const is = (other: Json) => other === value;
  return (
    (equals === undefined || is(equals)) &&
    (oneOf === undefined || oneOf.some(is)) &&
    (noneOf === undefined || !noneOf.some(is)) &&
    (atLeast === undefined || number >= atLeast) &&
    (atMost === undefined || number <= atMost) &&
    (above === undefined || number > above) &&
    (below === undefined || number < below)
  );
}

function describe(file: string, location: (string | number)[], value: Json): string {
  const place = location.map((step) => (typeof step === 'number' ? `[${step}]` : `.${step}`)).join('');
  const what = clip(place.replace(/^\./, ''), 200);
  if (typeof value === 'object' && value !== null) return what ? `${file} has ${what}` : `there is ${file}`;
  return `${file} has ${what || '$'} = ${typeof value === 'string' ? JSON.stringify(clip(value, 80)) : value}`;
}

/** Makes a test ready to run on files. It answers null where the file has nothing at its path. */
export function compileTest(test: Condition): (document: Json, file: string) => Answer | null {
  const query = compilePath(test.path ?? '$');
  const key = test.key === undefined ? null : patternOf(test.key);
  return (document, file) => {
    let first = '';
    let count = 0;
    for (const node of query.lazyQuery(document)) {
      const name = node.location.findLast((step) => typeof step === 'string') ?? '';
      if (key && (name.length > LIMITS.savePath || !key.test(name))) continue;
      const found = node.value as Json;
      // A list stands for its items.
      for (const [index, value] of (Array.isArray(found) ? found : [found]).entries()) {
        const holds = passes(value, test);
        if (!holds && count++ > 0) continue;
        first = describe(file, value === found ? node.location : [...node.location, index], value);
        if (holds) return { holds, detail: first };
      }
    }
    return count === 0 ? null : { holds: false, detail: count > 1 ? `${first}, among others` : first };
  };
}

/** The answer of one test over two files: it holds if it does in either. */
export function either(a: Answer | undefined, b: Answer | undefined): Answer | undefined {
  const rank = (answer: Answer | undefined) => [undefined, false, null, true].indexOf(answer?.holds);
  return rank(b) > rank(a) ? b : a;
}

/** An answer that rests on no value, only on there being none. */
type Decision = Answer & { absent?: boolean };

function together(holds: boolean | null, parts: Decision[]): Decision {
  const seen = parts.filter(({ absent }) => !absent);
  const shown = seen.length > 0 ? seen : parts.slice(0, 1);
  const others = seen.length === 0 && parts.length > 1 ? ', nor what would do in its place' : '';
  const details = [...new Set(shown.map(({ detail }) => detail))];
  return { holds, detail: details.slice(0, 4).join('; ') + others, absent: seen.length === 0 };
}

/** Decides a condition from the answers of its tests. */
export function decide(condition: Condition, answerTo: (test: Condition) => Answer | undefined): Decision {
  const { file, path = '$', key, any, not } = condition;
  if (file !== undefined) {
    const where = `${clip(path, 200)}${key === undefined ? '' : ` named ${key}`}`;
    const detail = where === '$' ? `there is no ${file} file` : `no ${file} file has ${where}`;
    return answerTo(condition) ?? { holds: false, detail, absent: true };
  }
  if (not) {
    const inner = decide(not, answerTo);
    return { ...inner, holds: inner.holds === null ? null : !inner.holds };
  }
  const parts = partsOf(condition).map((part) => decide(part, answerTo));
  // One part that holds settles `any`, and one that fails settles `all`.
  const settling = any !== undefined;
  const deciding = parts.find(({ holds }) => holds === settling) ?? parts.find(({ holds }) => holds === null);
  return deciding ?? together(!settling, parts);
}
