import { expect, test } from 'vitest';
import { payLadder } from '../../src/screens/ladder.js';
import { commonReading } from '../../src/screens/read/lines.js';
import type { Reading } from '../../src/screens/read/votes.js';

const region = [0.25, 0.34, 0.5, 0.12];
const unlisted = (kind: Reading['kind'], raw: string): Reading => ({ raw, text: null, kind });

test.each([
  ['Level 4', 'sibling', '7 Level 4', true],
  ['Regular', 'other', 'Regular ee', true],
  ['Level 5', 'other', 'el5', true],
  ['Level 1', 'sibling', 'Level 12', false],
  ['Level 12', 'sibling', 'Level 1', false],
  ['Regular', 'other', 'Amateur', false],
  ['Regular', 'other', '', false],
] as const)('the rung "%s" is not paid by the %s line "%s", and review is %s', (text, kind, raw, review) => {
  const { results, unread } = payLadder(
    [{ name: 'only', points: 100, screen: 'won', reads: { region, text } }],
    [{ seconds: 1, moment: 1, screen: 'won', result: 'win', lines: [{ region, ...unlisted(kind, raw) }] }],
  );
  expect([results[0]?.rung, unread.length > 0]).toEqual([null, review]);
});

test('a line is plainly something else only if every frame reads the same', () => {
  const kindOf = (kind: Reading['kind'], ...raws: string[]) =>
    commonReading(raws.map((raw) => unlisted(kind, raw))).kind;
  expect(kindOf('other', 'Amateur', 'Amateur.', 'amateur')).toBe('other');
  expect(kindOf('other', 'els', 'wel', 'els')).toBe('near');
  expect(kindOf('sibling', 'Level 7', 'Level 17', 'Level 7')).toBe('near');
});
