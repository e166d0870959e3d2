import { Readable } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { checkLine, readLog } from '../../src/formats/native/json-lines.js';
import { EvidenceError } from '../../src/model/errors.js';
import { splitLines } from '../../src/system/streams.js';

async function split(pieces) {
  const lines = [];
  for await (const batch of splitLines(Readable.from(pieces))) lines.push(...batch);
  return lines;
}

test('lines are the same wherever the stream is cut', async () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', '😀', '\n', '\r') });
  async function agrees(whole, cuts) {
    const bytes = Buffer.from(whole);
    const ends = [...cuts.toSorted((a, b) => a - b), bytes.length];
    const expected = whole.split('\n');
    if (expected.at(-1) === '') expected.pop();
    expect((await split(ends.map((end, n) => bytes.subarray(ends[n - 1] ?? 0, end)))).map(String)).toEqual(expected);
  }
  await fc.assert(fc.asyncProperty(text, fc.array(fc.nat(20)), agrees), { seed: 20 });
});

test('a large piece gives every entry once, whether or not its stretch is ASCII', async () => {
  const models = Array.from({ length: 20_000 }, (_, n) => (n === 9000 ? 'modèle' : `model-${n}`));
  const piece = Buffer.from(models.map((model) => JSON.stringify({ model })).join('\r\n'));
  const read = [];
  await readLog('requests.jsonl', Readable.from([piece]), 'log', { entry: ({ model }) => read.push(model) });
  expect(read).toEqual(models);
});

test('an endless line is not kept, and the next is still read', async () => {
  const [long, next] = await split([...Array(100).fill(Buffer.alloc(2 ** 18, 'x')), Buffer.from('\nnext')]);
  expect(long.length).toBeLessThan(2 ** 21);
  expect(() => checkLine('requests.jsonl', long, 'log', 1)).toThrow('log, line 1 is over the limit');
  expect(String(next)).toBe('next');
});

test('a BOM, CRLF, blank lines and a missing last line end change nothing', async () => {
  const models = [];
  const stream = Readable.from([Buffer.from('\ufeff{"model":"a"}\r\n\r\n  \r\n{"model":"b"}')]);
  await readLog('requests.jsonl', stream, 'log', { entry: ({ model }) => models.push(model) });
  expect(models).toEqual(['a', 'b']);
});

test('a bad line ends a strict reading, with its number', async () => {
  const stream = Readable.from([Buffer.from('{"seconds":1,"action":"a"}\n\n{"seconds":"2","action":"a"}\n')]);
  await expect(readLog('inputs.jsonl', stream, 'log', { entry() {} })).rejects.toThrow('log, line 3: seconds must be');
});

test('any line is an entry, blank, or an error of the evidence', () => {
  const request = fc.record({ model: fc.string(), usage: fc.jsonValue() }).map((each) => JSON.stringify(each));
  function endsWell(line) {
    try {
      return checkLine('requests.jsonl', line, 'log', 1)?.model.length > 0 || line.trim() === '';
    } catch (error) {
      return error instanceof EvidenceError;
    }
  }
  fc.assert(fc.property(fc.oneof(fc.string(), fc.json(), request), endsWell), { seed: 20, numRuns: 500 });
});

test('a short line and the same line made long are judged alike', () => {
  const usage = fc.record({ prompt_tokens: fc.oneof(fc.nat(), fc.jsonValue()) });
  const request = fc.record({ model: fc.oneof(fc.string(), fc.nat()), usage }).map((each) => JSON.stringify(each));
  function outcome(line) {
    try {
      return checkLine('requests.jsonl', line, 'log', 1);
    } catch (error) {
      return error.message;
    }
  }
  const agrees = (line) => {
    expect(outcome(line)).toEqual(outcome(line.replace('{', '{'.padEnd(500))));
  };
  fc.assert(fc.property(request, agrees), { seed: 20 });
  expect(outcome(`{"model":"a","b":${'['.repeat(200)}${']'.repeat(200)}}`)).toContain('nests more than 200');
});
