import { JSONPathEnvironment, type JSONPathQuery } from 'json-p3';
import { type Answer, type Comparisons, type Condition, decide, passes, testsIn } from '../grade/conditions.js';
import type { Condition as Written } from '../model/generated/rubric-saves.js';
import type { Json } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import type { SaveRules } from '../model/rubric.js';
import { clip } from '../model/wording.js';
import { compileGlob } from './globs.js';

/** It holds if a value at that path, in a file of that kind, passes. */
export interface SaveTest extends Comparisons {
  file: string;
  path?: string;
  /** Keeps only the values whose own name matches this glob. */
  key?: string;
}

// Each level of XML is a list and an object.
const jsonPath = new JSONPathEnvironment({ maxRecursionDepth: 2 * LIMITS.nesting + 10 });

/** @throws unless the path follows RFC 9535. */
export function compilePath(path: string): JSONPathQuery {
  return jsonPath.compile(path);
}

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

/** Makes a test ready to run on files. It answers null where the file has nothing at its path. */
export function compileTest(test: SaveTest): (document: Json, file: string) => Answer | null {
  const query = compilePath(test.path ?? '$');
  const key = test.key === undefined ? null : compileGlob(test.key);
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

function absent({ file, path = '$', key }: SaveTest): Answer {
  const where = `${clip(path, 200)}${key === undefined ? '' : ` named ${key}`}`;
  const detail = where === '$' ? `there is no ${file} file` : `no ${file} file has ${where}`;
  return { holds: false, detail, absent: true };
}

/** Decides a condition from the answers of its tests. A test has none where no file has a value for it. */
export function decideSave(when: Written, answerTo: (test: SaveTest) => Answer | undefined): Answer {
  return decide(asCondition(when), (test) => answerTo(test) ?? absent(test));
}
