import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { planCapture, startCapture } from '../../src/record/capture/job.js';
import { followLog } from '../../src/record/capture/logs.js';
import { until } from '../support/cli.js';
import { refusalOf } from '../support/refusal.js';
import { KEY } from '../support/runs.js';
import { bench, startXvfb } from './support.js';

const lines = (...numbers: number[]) => numbers.map((n) => `{"model":"m${n}"}\n`).join('');

async function ledgered(options = {}) {
  const place = await bench(options);
  const sealed = () => readFileSync(place.at('requests.jsonl'), 'utf8');
  return { ...place, requests: join(place.folder, 'ledger.jsonl'), sealed };
}

test('an import seals both logs byte for byte, with a BOM, CRLF and no last line end', async () => {
  const { run, folder, requests, sealed, at, sheet } = await ledgered();
  const inputs = join(folder, 'keys.jsonl');
  writeFileSync(requests, '\ufeff{"model":"m1"}\r\n\r\n{"model":"m2"}');
  writeFileSync(inputs, '{"seconds":1,"action":"w"}\n{"seconds":3,"action":"s"}\n');
  await run({ requests, inputs });
  expect(sealed()).toBe('\ufeff{"model":"m1"}\r\n\r\n{"model":"m2"}\n');
  expect(readFileSync(at('inputs.jsonl'))).toEqual(readFileSync(inputs));
  expect((await sheet()).episodes[0].verdict).toBe('verified');
});

test.each([
  [`${lines(1)}{"usage":{}}\n`, "line 2: the top level must have required property 'model'"],
  [`${lines(1, 2)}{"model":`, 'line 3 is not valid JSON'],
  ['{\n  "model": "m1"\n}\n', 'Write one whole JSON object on each line'],
  ['{"model":"m1","usage":{"input_tokens":NaN}}\n', 'NaN'],
  ['{"model":"m1","usage":{"input_tokens":"5"}}\n', 'usage.input_tokens must be integer or null'],
  [Buffer.from(`\ufeff${lines(1)}`, 'utf16le'), 'is not UTF-8'],
  [null, 'no such file'],
])('an import with a bad log says what is wrong and leaves the cell empty (%#)', async (content, message) => {
  const { run, requests, out } = await ledgered();
  if (content) writeFileSync(requests, content);
  expect(await refusalOf(run({ requests }))).toContain(message);
  expect(existsSync(out)).toBe(false);
});

test('however a log is written, begun anew or taken up again, each line is sealed once', async () => {
  const step = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.constantFrom('look', 'resume', 'new file'));
  const property = fc.asyncProperty(fc.array(step, { maxLength: 25 }), async (steps) => {
    const { rubric, out, requests, sealed } = await ledgered();
    const job = planCapture({ rubric, out, game: 'quest', key: KEY });
    const take = await startCapture(job);
    const follow = () => followLog(take, { name: 'requests.jsonl', path: requests });
    let [look, all, unwritten, count] = [follow(), '', '', 0];
    const write = (length: number) => {
      while (unwritten.length < length) {
        all += lines(++count);
        unwritten += lines(count);
      }
      appendFileSync(requests, unwritten.slice(0, length));
      unwritten = unwritten.slice(length);
    };
    for (const each of [...steps, 'new file']) {
      if (each === 'resume') look = follow();
      else if (each === 'look') await look('wait');
      else if (typeof each === 'number') write(each);
      else {
        write(unwritten.length);
        await look('wait');
        writeFileSync(requests, '');
      }
    }
    take.episode.release();
    expect(sealed()).toBe(all);
  });
  await fc.assert(property, { seed: 11, numRuns: 30 });
});

test('a live log is sealed in whole lines across a resume, and its later lines at the end', async () => {
  const { display } = await startXvfb();
  const { session, run, requests, sealed, sheet } = await ledgered();
  await session({ display, requests }, () => writeFileSync(requests, `${lines(1, 1)}{"mod`));
  expect(sealed()).toBe(lines(1, 1));
  await expect(run({ resume: true })).rejects.toThrow('was captured with --requests');
  await session({ resume: true, requests }, () => appendFileSync(requests, `el":"m2"}\n`));
  appendFileSync(requests, lines(3));
  await run({ end: 'finished', requests });
  expect(sealed()).toBe(lines(1, 1, 2, 3));
  expect((await sheet()).episodes[0].verdict).toBe('verified');

  await session({ display, requests, supersede: 'again' }, () => appendFileSync(requests, lines(4)));
  expect(sealed()).toBe(lines(4));
});

test('a bad line is told at once, costs no recording, and holds the episode open until it is mended', async () => {
  const { display } = await startXvfb();
  const { run, requests, sealed, notices, state, record } = await ledgered({ budget: 2 });
  const onRecording = () => writeFileSync(requests, `${lines(1)}oops\n${lines(3)}`);
  const recording = run({ display, requests, onRecording });
  recording.catch(() => {});
  await until(() => notices.some((notice) => notice.includes('line 2 is not valid JSON')));
  await expect(recording).rejects.toThrow('The recording is safe, and the episode is still open');
  const { video } = state();
  await expect(run({ end: 'finished' })).rejects.toThrow('sealed only up to a bad line');
  writeFileSync(requests, lines(1, 2, 3));
  await run({ end: 'finished', requests });
  expect(sealed()).toBe(lines(1, 2, 3));
  expect(record()).toMatchObject({ ended: { how: 'budget' }, video, interruptions: [] });
});

test('a log whose sealed part was edited is refused, and not sealed again', async () => {
  const { display } = await startXvfb();
  const { session, run, requests, sealed } = await ledgered();
  await session({ display, requests }, () => writeFileSync(requests, lines(1, 2, 3)));
  writeFileSync(requests, lines(1, 3, 4));
  await expect(run({ end: 'finished', requests })).rejects.toThrow('has changed in the part that is already sealed');
  expect(sealed()).toBe(lines(1, 2, 3));
});
