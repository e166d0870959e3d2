import { expect, test } from 'vitest';
import { addGame, removeGame, withWorkOf } from '../../src/web/editor/edits.js';
import { describeTest, joined, logicIn, metBy, withComparison } from '../../src/web/editor/number-edits.js';
import { nextStepIn } from '../../src/web/editor/unfinished.js';
import { rubricOf } from './support.js';

const cup = {
  evidence: 'video',
  budgetSeconds: 60,
  screens: { won: { like: 'won.png', region: [0, 0, 1, 1], result: 'win' } },
  ladder: [{ name: 'won', points: 100, screen: 'won' }],
};

test.each([
  [{ atLeast: 5, noneOf: [7, 9] }, 'at least 5 and none of 7, 9'],
  [{ any: [{ above: 1, below: 3 }, { not: { equals: 2 } }] }, '(above 1 and below 3) or (not exactly 2)'],
  [{ not: { any: [{ equals: 1 }, { above: 5 }] } }, 'not exactly 1 and not above 5'],
])('%j is told in words, and is the same when its parts are joined again', (written, words) => {
  expect(describeTest(written)).toBe(words);
  const { logic, parts } = logicIn(written) ?? {};
  expect(logic ? joined(logic, parts) : written).toEqual(written);
});

test('logic beside a comparison is shown whole, and a comparison keeps its number when it changes', () => {
  expect(logicIn({ not: { equals: 1 }, above: 0 })).toEqual({
    logic: 'all',
    parts: [{ not: { equals: 1 } }, { above: 0 }],
  });
  expect(withComparison({ equals: 4, below: 9 }, 'equals', 'oneOf')).toEqual({ oneOf: [4], below: 9 });
  expect(withComparison({ oneOf: [4, 5] }, 'oneOf', 'above')).toEqual({ above: 4 });
});

test("a frame's number keeps the direction of a rung's test, and replaces no logic", () => {
  const tests = [{ below: 90 }, { above: 1 }, { equals: 1 }, { above: 1, below: 9 }, { any: [{ equals: 1 }] }];
  expect(tests.map((each) => metBy(each, 60))).toEqual([
    { atMost: 60 },
    { atLeast: 60 },
    { equals: 60 },
    undefined,
    undefined,
  ]);
});

test('an unfinished game is named while another is edited, and can be removed', () => {
  const rubric = { ...rubricOf({ cup }), order: ['cup'] };
  addGame(rubric, 'cpu');
  expect(nextStepIn(rubric, 'cup').words).toContain('"cpu" is not finished');
  removeGame(rubric, 'cpu');
  expect([rubric.order, nextStepIn(rubric, 'cup')]).toEqual([['cup'], undefined]);
});

test("a draft's work goes into a newer file, whose other fields stay", () => {
  const file = { ...rubricOf({ cup: { ...cup, ladder: [], launch: ['cup'] } }), order: ['cup'], description: 'New.' };
  const merged = withWorkOf(rubricOf({ cup, plate: cup }), file);
  expect(merged).toEqual({ ...file, order: ['cup', 'plate'], games: { cup: { ...cup, launch: ['cup'] }, plate: cup } });
});
