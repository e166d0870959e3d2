import fc from 'fast-check';
import { expect, test } from 'vitest';
import { type Action, formatAction, KEYS, parseAction } from '../../src/games/actions.js';
import { EvidenceError } from '../../src/model/errors.js';

const at = { x: fc.nat(639), y: fc.nat(479) };
const actions: fc.Arbitrary<Action> = fc.oneof(
  fc.record({ verb: fc.constant('move'), ...at }),
  fc.record({ verb: fc.constantFrom('press', 'release'), button: fc.constantFrom('left', 'right'), ...at }),
  fc.record({ verb: fc.constantFrom('down', 'up'), key: fc.constantFrom(...KEYS) }),
);

test.each<[string, Action]>([
  ['move 0 0', { verb: 'move', x: 0, y: 0 }],
  ['press 639 479', { verb: 'press', button: 'left', x: 639, y: 479 }],
  ['release right 10 200', { verb: 'release', button: 'right', x: 10, y: 200 }],
  ['down 7', { verb: 'down', key: '7' }],
  ['up BACKSPACE', { verb: 'up', key: 'BACKSPACE' }],
])('%s is read and written', (text, action) => {
  expect(parseAction(text)).toEqual(action);
  expect(formatAction(action)).toBe(text);
});

test.each([
  ...['', 'wait', 'tap A', 'click 1 2', 'MOVE 1 2', 'down a', 'down F1', 'down ESCAPE', 'down A B', 'down left'],
  ...['move 640 0', 'move 0 480', 'move -1 0', 'move 1.5 2', 'move 01 2', 'move 1e1 2', 'move +1 2', 'move 1'],
  ...['move right 1 2', 'press left 1 2', 'move  1 2', 'move\t1 2', ' up A', 'up A ', 'up A\n', 'move 1 2\r'],
])('%j is refused', (text) => {
  expect(() => parseAction(text)).toThrow(EvidenceError);
});

test('a refusal gives the cause, and shows a long or unprintable action safely', () => {
  expect(() => parseAction('move 640 0')).toThrow('"move 640 0" is off the screen. X runs from 0 to 639');
  expect(() => parseAction('down F1')).toThrow('"down F1" names no key');
  expect(() => parseAction(`\u001b${'x'.repeat(10_000)}`)).toThrow(/^"\\u001bx{59}\.\.\." is not an action/);
});

test('every action survives being written and read', () => {
  fc.assert(
    fc.property(actions, (action) => {
      expect(parseAction(formatAction(action))).toEqual(action);
    }),
    { seed: 1, numRuns: 500 },
  );
});

test('a damaged action is either refused or the one spelling of another action', () => {
  const patch = fc.string({ unit: fc.constantFrom(...' 019.-+eAa\t\n'), maxLength: 2 });
  fc.assert(
    fc.property(actions.map(formatAction), fc.nat(22), fc.nat(2), patch, (text, from, cut, added) => {
      const damaged = text.slice(0, from) + added + text.slice(from + cut);
      let action: Action;
      try {
        action = parseAction(damaged);
      } catch (error) {
        expect(error).toMatchObject({ problem: { code: 'bad-input' } });
        return;
      }
      expect(formatAction(action)).toBe(damaged);
    }),
    { seed: 2, numRuns: 2000 },
  );
});
