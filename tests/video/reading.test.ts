import fc from 'fast-check';
import { expect, test } from 'vitest';
import { clockTime } from '../../src/model/wording.js';
import { payLadder, type ScreenResult } from '../../src/screens/ladder.js';
import { earlyReading, finalReading, textRead } from '../../src/screens/read/votes.js';

test.each([
  ['you win!', ['YOU WIN', 'YOU LOSE'], 'YOU WIN'],
  ['You HIN?', ['YOU WIN', 'YOU LOSE'], 'YOU WIN'],
  ['Gagne', ['Gagné'], 'Gagné'],
  ['Levei 12', ['Level 1', 'Level 12'], 'Level 12'],
  ['Level 2', ['Level 3'], undefined],
  ['Level l', ['Level 1'], undefined],
  ['Level 1O', ['Level 1'], undefined],
  ['Level 1}', ['Level 1'], undefined],
  ['(Level 1)', ['Level 1'], 'Level 1'],
  ['World 12', ['World 1-2'], undefined],
  ['Stage III', ['Stage II'], undefined],
  ['Grade of B', ['Grade of A'], undefined],
  ['Expert+', ['Expert'], undefined],
  ['Very Hard', ['Hard'], undefined],
  ['Card', ['Hard'], undefined],
  ['Mission incomplete', ['Mission complete'], undefined],
  ['Bed team wins', ['Red team wins', 'Ted team wins'], undefined],
])('"%s" among %j is %s', (raw, texts, expected) => {
  expect(textRead(raw, texts)).toBe(expected);
});

test('no reading of one number is ever taken for another', () => {
  const property = fc.property(fc.nat(999), fc.nat(999), fc.string({ maxLength: 2 }), (shown, wanted, noise) => {
    fc.pre(shown !== wanted && !/\d/.test(noise));
    expect(textRead(`Level${noise} ${shown}`, [`Level ${wanted}`])).toBeUndefined();
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('attempts that disagree about a number settle nothing', () => {
  const [attempts, texts] = [['Level 3', 'Level 8', 'Level 3'], ['Level 3']];
  expect(earlyReading(attempts, texts)).toBeUndefined();
  expect(finalReading(attempts, texts)).toMatchObject({ text: null, kind: 'near' });
  expect(finalReading(['Level 3', 'Lvl'], texts).text).toBeNull();
  expect(finalReading(['Level 8', 'Level 8'], texts).kind).toBe('sibling');
});

test('a letter that every attempt reads alike is no slip', () => {
  const kindOf = (...attempts: string[]) => finalReading(attempts, ['MARIO WINS', 'Level 1']).kind;
  expect(earlyReading(['WARIO WINS', 'WARIO WINS'], ['MARIO WINS'])).toBeUndefined();
  expect(kindOf('WARIO WINS', 'WARIO WINS', 'WARIO WINS', 'MARIO WINS')).toBe('respelled');
  expect(kindOf('WARIO WINS', 'MARIO VINS', 'MARIO WINS')).toBe('listed');
  expect(kindOf('Levei 1', 'Levei 1', 'Levei 1')).toBe('listed');
});

test('a word that some ways of reading drop still counts against the rest', () => {
  expect(finalReading(['NOT CLEARED', 'CLEARED', 'NOT CLEARED', 'CLEARED', 'CLEARED'], ['CLEARED']).text).toBeNull();
});

test('a region holds other words only if most attempts agree on them', () => {
  const halfLost = ['', 'el5', '', 'elb', 'els', '', 'els', 'Lev =', '', ''];
  expect(finalReading(halfLost, ['Level 5']).kind).toBe('illegible');
  expect(finalReading(['Amateur', 'Amateur', '', 'Am', 'Arnateur'], ['Level 5']).kind).toBe('other');
});

const win = (screen: string, seconds: number, moment = seconds): ScreenResult => ({
  screen,
  seconds,
  moment,
  result: 'win',
  lines: [],
});
const RUNGS = [
  { name: 'clear', points: 50, screen: 'clear' },
  { name: 'perfect', points: 50, screen: 'perfect' },
];

test('two screens that are up together pay one rung', () => {
  const { results, ladder } = payLadder(RUNGS, [win('perfect', 5), win('clear', 5)]);
  expect(results.map(({ rung }) => rung)).toEqual(['clear']);
  expect(ladder.map(({ status }) => status)).toEqual(['earned', 'missing']);
});

test('a rung that is won before the one under it does not pay', () => {
  const { ladder } = payLadder(RUNGS, [win('perfect', 5), win('clear', 9)]);
  expect(ladder[1]).toMatchObject({ status: 'missing', detail: expect.stringContaining('0:00:05.0') });
});

test('a time is never rounded down to before its frame', () => {
  expect([0, 59.967, 3725.3].map(clockTime)).toEqual(['0:00:00.0', '0:01:00.0', '1:02:05.3']);
});
