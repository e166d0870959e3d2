/** How a value is tested. It passes if it meets every comparison that is given. */
export interface Comparisons {
  equals?: Scalar;
  oneOf?: Scalar[];
  noneOf?: Scalar[];
  atLeast?: number;
  atMost?: number;
  above?: number;
  below?: number;
}

type Scalar = string | number | boolean | null;

/** Tests joined by logic. Each kind of evidence has its own `Test`, which says where the value is read. */
export type Condition<Test> = Test | { all: Condition<Test>[] } | { any: Condition<Test>[] } | { not: Condition<Test> };

/** Whether a condition holds, and the value that decided it. Null where something that cannot be read might. */
export interface Answer {
  holds: boolean | null;
  detail: string;
  /** It rests on no value, only on there being none. */
  absent?: boolean;
}

/** The number that a decimal stands for. NaN for any other text. */
export function parseDecimal(text: string): number {
  return /^[-+]?\d{1,40}(\.\d{1,40})?(e[-+]?\d{1,3})?$/i.test(text) ? Number(text) : Number.NaN;
}

export function passes(value: unknown, { equals, oneOf, noneOf, atLeast, atMost, above, below }: Comparisons): boolean {
  const number = typeof value === 'number' ? value : typeof value === 'string' ? parseDecimal(value) : Number.NaN;
  const is = (other: Scalar) => other === value;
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

/** The conditions that it joins. A test has none. */
export function partsOf<Test extends Comparisons>(condition: Condition<Test>): Condition<Test>[] {
  if ('all' in condition) return condition.all;
  if ('any' in condition) return condition.any;
  return 'not' in condition ? [condition.not] : [];
}

export function testsIn<Test extends Comparisons>(condition: Condition<Test>): Test[] {
  const parts = partsOf(condition);
  return parts.length === 0 ? [condition as Test] : parts.flatMap((part) => testsIn(part));
}

function together(holds: boolean, parts: Answer[]): Answer {
  const seen = parts.filter(({ absent }) => !absent);
  const shown = seen.length > 0 ? seen : parts.slice(0, 1);
  const others = seen.length === 0 && parts.length > 1 ? ', nor what would do in its place' : '';
  const details = [...new Set(shown.map(({ detail }) => detail))];
  return { holds, detail: details.slice(0, 4).join('; ') + others, absent: seen.length === 0 };
}

export function decide<Test extends Comparisons>(condition: Condition<Test>, run: (test: Test) => Answer): Answer {
  const parts = partsOf(condition).map((part) => decide(part, run));
  const [first] = parts;
  if (!first) return run(condition as Test);
  if ('not' in condition) return { ...first, holds: first.holds === null ? null : !first.holds };
  // One part that holds settles `any`, and one that fails settles `all`.
  const settling = 'any' in condition;
  const deciding = parts.find(({ holds }) => holds === settling) ?? parts.find(({ holds }) => holds === null);
  return deciding ?? together(!settling, parts);
}
