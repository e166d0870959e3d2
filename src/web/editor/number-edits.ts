// A rung's test of a number, as the page shows and changes it. Each change gives a new test.
import type { NumberCondition } from '../../model/generated/rubric-video.js';

export const WORDS = {
  atLeast: 'at least',
  above: 'above',
  equals: 'exactly',
  oneOf: 'one of',
  noneOf: 'none of',
  below: 'below',
  atMost: 'at most',
};
export type Comparison = keyof typeof WORDS;
export type Logic = 'all' | 'any' | 'not';

export const comparisonsIn = (test: NumberCondition) =>
  Object.keys(test).filter((key): key is Comparison => key in WORDS);

/** How a test joins others, if it does. Freezing refuses logic beside other fields, so those become an `all`. */
export function logicIn(test: NumberCondition): { logic: Logic; parts: NumberCondition[] } | undefined {
  const logic = (['all', 'any', 'not'] as const).find((key) => test[key] !== undefined);
  if (!logic) return undefined;
  const fields = Object.entries(test);
  if (fields.length > 1) return { logic: 'all', parts: fields.map(([key, value]) => ({ [key]: value })) };
  const negated = test.not && logicIn(test.not);
  return { logic, parts: negated?.logic === 'any' ? negated.parts : [test[logic] ?? []].flat() };
}

/** `not` of several is that none of them holds. */
export function joined(logic: Logic, parts: NumberCondition[]): NumberCondition {
  if (logic !== 'not') return { [logic]: parts };
  return { not: parts.length === 1 ? parts[0] : { any: parts } };
}

/** The test with another comparison in the place of one, on the same numbers as far as it takes them. */
export function withComparison(test: NumberCondition, old: Comparison, next: Comparison | undefined): NumberCondition {
  const numbers = [test[old] ?? 0].flat();
  const replacing = next ? [[next, next === 'oneOf' || next === 'noneOf' ? numbers : numbers[0]]] : [];
  return Object.fromEntries(Object.entries(test).flatMap((field) => (field[0] === old ? replacing : [field])));
}

/** A test in the same direction that this number just meets. Undefined for one with several parts. */
export function metBy(test: NumberCondition, number: number): NumberCondition | undefined {
  const [only, ...more] = Object.keys(test);
  if (more.length > 0) return undefined;
  if (only === 'atLeast' || only === 'above') return { atLeast: number };
  if (only === 'atMost' || only === 'below') return { atMost: number };
  return only === 'equals' ? { equals: number } : undefined;
}

export function describeTest(test: NumberCondition): string {
  const { logic, parts } = logicIn(test) ?? {};
  if (!parts) {
    return comparisonsIn(test)
      .map((key) => `${WORDS[key]} ${[test[key]].flat().join(', ')}`)
      .join(' and ');
  }
  const isSimple = (part: NumberCondition) => !logicIn(part) && comparisonsIn(part).length === 1;
  const each = parts.map((part) => (isSimple(part) ? describeTest(part) : `(${describeTest(part)})`));
  if (logic === 'not') return each.map((part) => `not ${part}`).join(' and ');
  return each.join(logic === 'all' ? ' and ' : ' or ');
}
