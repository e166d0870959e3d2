import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { canonical, spell, spellParsed } from '../../src/formats/ggbench/python-json.js';

const canonicalOf = (text: string) => canonical(spell(text, 'a.json'));

test.each([
  [
    '[1.00, 1, -0, -0.0, 1E2, 0.00001, 0.0001, 1e15, 1e16]',
    '[1.0,1,0,-0.0,100.0,1e-05,0.0001,1000000000000000.0,1e+16]',
  ],
  ['36893488147419103233', '36893488147419103233'],
  ['{"9": true, "10": null, "__proto__": []}', '{"10":null,"9":true,"__proto__":[]}'],
  ['{"😀": 1, "～": 2}', String.raw`{"\uff5e":2,"\ud83d\ude00":1}`],
  [String.raw`"\/ \u0041 \u007F \\\" \\"`, String.raw`"/ A \u007f \\\" \\"`],
])('%s is hashed as %s', (text, expected) => {
  expect(canonicalOf(text)).toBe(expected);
});

test('spelling a parsed value is the same as spelling its text', () => {
  const numbers = ['1.0', '-0', '1e+21', '100000000000000000000', '9007199254740993', '0.00001', '1e-7', '2.5'];
  function same(text: string) {
    expect(spellParsed(JSON.parse(text), text, 'a.json')).toEqual(spell(text, 'a.json'));
  }
  for (const text of [...numbers, '{"__proto__":[1]}', '{"b":1,"2":1}', String.raw`"\ud800"`]) same(text);
  fc.assert(fc.property(fc.json({ stringUnit: 'binary' }), same), { seed: 1, numRuns: 500 });
  expect(() => spellParsed({ a: 1 }, '{"a":1,"a":1}', 'a.json')).toThrow('twice');
});

test('a repeated key and an infinite float are refused', () => {
  expect(() => canonicalOf(String.raw`{"a": 1, "\u0061": 2}`)).toThrow('a.json has the key "a" twice.');
  expect(() => canonicalOf('[1e999]')).toThrow('too large');
});

test("any JSON has the canonical form that Python's json module gives it", () => {
  const floats = fc.double({ noNaN: true, noDefaultInfinity: true }).map((value) => value.toExponential());
  const decimals = fc
    .tuple(fc.integer(), fc.integer({ min: -16, max: 16 }))
    .map(([digits, power]) => `${digits}.0e${power}`);
  const documents = fc.jsonValue({ stringUnit: 'binary' }).map((value) => JSON.stringify(value, null, '\t'));
  const texts = fc.sample(fc.oneof(floats, decimals, documents, fc.json(), fc.bigInt().map(String)), {
    seed: 1,
    numRuns: 4000,
  });
  const script = `import json, sys
for text in json.load(sys.stdin.buffer): print(json.dumps(json.loads(text), sort_keys=True, separators=(",", ":")))`;
  const python = execFileSync('python3', ['-c', script], { input: JSON.stringify(texts), encoding: 'utf8' });
  expect(texts.map(canonicalOf)).toEqual(python.trimEnd().split('\n'));
});
