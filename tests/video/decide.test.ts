import { expect, test } from 'vitest';
import { decide } from '../../src/screens/scan/decide.js';

const win = { name: 'won', result: 'win', lines: [] };
const loss = { name: 'lost', result: 'loss', lines: [] };
const blurred = [{ raw: 'Lev', text: null, kind: 'illegible' }];
const level = (n: number) => [{ raw: `Level ${n}`, text: `Level ${n}`, kind: 'listed' }];
const counted = (lines) => ({ result: 'win', lines });

test.each([
  ['a win counts', { lines: level(1) }, {}, { status: 'settled', count: level(1) }],
  ['a win with a blurred line stays open', { lines: blurred }, {}, { status: 'open', count: blurred }],
  [
    'a clearer line takes the place of a blurred one',
    { lines: level(1) },
    { outcome: counted(blurred) },
    { status: 'settled', count: level(1), discard: 'no-play' },
  ],
  [
    'a legible line stands when the counter moves on',
    { lines: level(2) },
    { outcome: counted(level(1)) },
    { status: 'settled', discard: 'no-play' },
  ],
  ['a win beside a loss is a doubt', {}, { confirmed: [win, loss] }, { status: 'settled', doubt: 'both-ways' }],
  ['the loss beside it adds nothing', {}, { screen: loss, confirmed: [win, loss] }, { status: 'settled' }],
  [
    'a win with no play recorded is a doubt',
    {},
    { unrecorded: 'already-up' },
    { status: 'settled', doubt: 'already-up' },
  ],
  ['that doubt is never lifted', {}, { outcome: { cause: 'already-up' } }, { status: 'settled' }],
  ['a mere likeness is a doubt', { verdict: 'likely' }, { confirmed: [] }, { status: 'open', doubt: 'likely' }],
  ['that doubt can be lifted', {}, { outcome: { cause: 'likely' } }, { status: 'settled', count: [] }],
  [
    'a likeness beside a confirmed screen is nothing',
    { verdict: 'likely' },
    { confirmed: [loss] },
    { status: 'settled' },
  ],
  [
    'a flash is discarded, and tried again',
    { verdict: 'flash' },
    { confirmed: [] },
    { status: 'open', discard: 'flash' },
  ],
])('%s', (_, confirmation, circumstances, decision) => {
  const agreeing = { verdict: 'agrees', isHeaderListed: false, lines: [] };
  expect(decide({ ...agreeing, ...confirmation }, { screen: win, confirmed: [win], ...circumstances })).toEqual(
    decision,
  );
});
