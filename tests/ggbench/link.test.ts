import { expect, test } from 'vitest';
import { parseLink, parseUsualStep } from '../../src/formats/ggbench/link.js';
import { ledgerOf, playEpisode } from './evidence.js';

const plainly = (text: string) => parseLink(text, 'events.jsonl', 2, false);
const [, STEP] = ledgerOf(playEpisode({ horizon: 1, seed: 1001 })).split('\n');

test('the quick reading of a step is the plain one, with any character changed, added or taken out', () => {
  expect(parseUsualStep(STEP)).toEqual(plainly(STEP));
  const texts = [...`${STEP} `].flatMap((_, at) =>
    ['', ...'019afg.e-" \\'].flatMap((put) => [0, 1].map((cut) => STEP.slice(0, at) + put + STEP.slice(at + cut))),
  );
  const quick = [...new Set(texts)].filter(parseUsualStep);
  expect(quick.length).toBeGreaterThan(1000);
  expect(quick.map(parseUsualStep)).toEqual(quick.map(plainly));
});

test.each([
  ['latency_ms', ['2.0', '0.0', '0.0001', '1000000000000000.0'], ['2', '2.50', '0.00001', '1e-05', '1.2.3', '02.5']],
  ['accepted_ns', ['0', '9007199254740993'], ['-1', '1.0', '01', '1e3']],
])('only a %s that is spelled as Python would is read quickly', (field, usual, others) => {
  const withValue = (value: string) => STEP.replace(new RegExp(`(?<="${field}":)[^,]+`), value);
  expect(usual.map(withValue).map(parseUsualStep)).toEqual(usual.map(withValue).map(plainly));
  expect(others.map(withValue).filter(parseUsualStep)).toEqual([]);
});

test('an integer with more digits than Python reads is not worked out', () => {
  const acceptedWith = (digits: number) =>
    plainly(STEP.replace(/(?<="accepted_ns":)\d+/, '1'.padEnd(digits, '0'))).exact.acceptedNs;
  expect([4300, 4301].map(acceptedWith)).toEqual([10n ** 4299n, undefined]);
});
