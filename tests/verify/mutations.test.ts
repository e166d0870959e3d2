import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { capture, signRun, UsageError } from '../../src/index.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { cleared, QUEST, rubricWith, writeSave } from '../saves/support.js';
import { tempDir } from '../support/cli.js';
import {
  copyOf,
  filesIn,
  KEY,
  problemsOf,
  readJson,
  recordRun,
  reseal,
  sheetOf,
  smallRubric,
} from '../support/runs.js';
import { membersOf, unzipped, zipBytes } from '../support/zips.js';

// Each of the three properties gets this many. MUTATIONS=10000 is the long form.
const numRuns = Number(process.env.MUTATIONS ?? 400);
const timeout = 60_000 + numRuns * 500;
const settings = { seed: 2027, numRuns, timeout: 30_000, endOnFailure: true };

const samples = [];
const scratch = join(tempDir(), 'mutant.zip');

async function addSample(run, rubric) {
  const zip = join(tempDir(), 'bundle.zip');
  await signRun(run, zip, { key: KEY });
  const sheet = await sheetOf(zip, { rubric });
  expect(sheet.score).toBeGreaterThan(0);
  expect(sheet.score).toBeLessThan(sheet.outOf);
  samples.push({ run, rubric, sheet, members: await unzipped(zip), bytes: membersOf(join(zip, '..'))[0].data });
}

beforeAll(async () => {
  const replays = await smallRubric(['lamps', 'pairs'], {}, { limitTicks: 80 });
  await addSample(await recordRun({ rubric: replays }), replays);

  const steps = join(tempDir(), 'rubric.json');
  const coins = {
    ...readJson(new URL('../../rubrics/starter-v1.json', import.meta.url)).games['coin-run'],
    limitTicks: 12,
    seeds: ['1000', '1001', '1002'],
  };
  await freezeAs(
    { format: 'tickproof-rubric/1', name: 'steps', version: '1', aggregate: 'mean', games: { 'coin-run': coins } },
    steps,
  );
  await addSample(await recordRun({ rubric: steps, pace: 'ticks:1' }), steps);

  const [saves, out, requests] = [
    await rubricWith({ quest: QUEST }),
    join(tempDir(), 'run'),
    join(tempDir(), 'requests.jsonl'),
  ];
  writeFileSync(requests, '{"model":"m","usage":{"input_tokens":5,"output_tokens":2}}\n');
  await capture({ rubric: saves, game: 'quest', out, key: KEY, saves: writeSave(cleared(1, 2)), requests });
  await addSample(out, saves);
});

const TOKENS = [
  '0',
  '1',
  '-1',
  '1e999',
  '99999999999999999999',
  'null',
  'true',
  '"won"',
  '[]',
  '{}',
  '"__proto__"',
  '\n',
  '\0',
  'é',
];
const edit = fc.record({
  kind: fc.constantFrom('flip', 'cut', 'drop', 'insert', 'repeat', 'token'),
  at: fc.noBias(fc.nat(1 << 24)),
  size: fc.integer({ min: 1, max: 200 }),
  token: fc.constantFrom(...TOKENS),
});

function mutated(bytes, { kind, at: anywhere, size, token }) {
  const at = anywhere % Math.max(1, bytes.length);
  const splice = (from, to, put) => Buffer.concat([bytes.subarray(0, from), Buffer.from(put), bytes.subarray(to)]);
  if (kind === 'flip') return splice(at, at + 1, [bytes[at] ^ (1 << (size % 8))]);
  if (kind === 'cut') return bytes.subarray(0, at);
  if (kind === 'drop') return splice(at, at + size, '');
  if (kind === 'repeat') return splice(at, at, bytes.subarray(at, at + size));
  const values = kind === 'token' ? [...bytes.toString('latin1').matchAll(/"[^"]*"|\b\d+\b|null|true|false/g)] : [];
  const value = values[anywhere % values.length];
  return value ? splice(value.index, value.index + value[0].length, token) : splice(at, at, token);
}

/** The sheet, or null where the input was refused outright. A fault of the verifier's own fails the test. */
async function judged(path, { rubric }) {
  const sheet = await sheetOf(path, { rubric }).catch((error) =>
    error instanceof UsageError ? null : Promise.reject(error),
  );
  if (sheet) expect(problemsOf(sheet).filter(({ code }) => code === 'verifier-fault')).toEqual([]);
  return sheet;
}

const anySample = fc.noBias(fc.nat(1000)).map((n) => n % 3);
const anyIndex = fc.noBias(fc.nat(1000));

test('a bundle with its bytes damaged has no score, unless it still unpacks to the same files', {
  timeout,
}, async () => {
  const property = fc.asyncProperty(anySample, edit, async (which, change) => {
    const sample = samples[which];
    writeFileSync(scratch, mutated(sample.bytes, change));
    const sheet = await judged(scratch, sample);
    if (sheet?.score == null) return;
    expect(sheet).toEqual(sample.sheet);
    expect(await unzipped(scratch)).toEqual(sample.members);
  });
  await fc.assert(property, settings);
});

test('no change to the files of a sealed bundle keeps its score', { timeout }, async () => {
  const how = fc.constantFrom('edit', 'edit', 'edit', 'remove', 'add', 'rename', 'swap');
  const property = fc.asyncProperty(
    anySample,
    how,
    anyIndex,
    anyIndex,
    edit,
    async (which, kind, first, second, change) => {
      const sample = samples[which];
      const members = sample.members.map((member) => ({ ...member }));
      const [one, two] = [members[first % members.length], members[second % members.length]];
      const before = one.data;
      if (kind === 'edit') one.data = mutated(one.data, change);
      if (kind === 'swap') [one.data, two.data] = [two.data, one.data];
      if (kind === 'remove') members.splice(members.indexOf(one), 1);
      if (kind === 'add') members.push({ name: `${one.name}.copy`, data: two.data });
      if (kind === 'rename') one.name = `x${one.name}`;
      fc.pre(!['edit', 'swap'].includes(kind) || !one.data.equals(before));
      writeFileSync(scratch, zipBytes(members, 'tickproof bundle'));
      const sheet = await judged(scratch, sample);
      if (sheet?.score == null) return;
      // DSSE signs what an envelope says, not its layout, so only that can change in the outermost seal.
      expect([kind, one.name]).toEqual(['edit', 'submission.seal.json']);
      expect(sheet).toEqual(sample.sheet);
    },
  );
  await fc.assert(property, settings);
});

test('a replayed run that is changed and sealed again never scores more', { timeout }, async () => {
  const property = fc.asyncProperty(anySample, anyIndex, edit, async (which, index, change) => {
    const sample = samples[which];
    const copy = copyOf(sample.run);
    const names = filesIn(copy).filter((name) => !name.endsWith('seal.json'));
    const name = names[index % names.length];
    const bytes = mutated(sample.members.find((member) => member.name === name).data, change);
    writeFileSync(join(copy, name), bytes);
    reseal(copy, { rebind: name === 'run.json' });
    const sheet = await judged(copy, sample);
    rmSync(copy, { recursive: true });
    // Whoever holds the key can edit a save, so there the property is only that nothing crashes.
    if (sheet?.score != null && !name.startsWith('quest/')) expect(sheet.score).toBeLessThanOrEqual(sample.sheet.score);
  });
  await fc.assert(property, settings);
});
