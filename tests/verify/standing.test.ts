import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { loadRubric, signRun } from '../../src/index.js';
import { tempDir, tickproof } from '../support/cli.js';
import {
  copyOf,
  editJson,
  KEY,
  liveRun,
  OTHER_KEY,
  readJson,
  recordRun,
  reseal,
  sheetOf,
  smallRubric,
  trustFile,
} from '../support/runs.js';
import { unzipped } from '../support/zips.js';

let rubric: string;
let run: string;
let unwitnessed: string;
let trust: string;
const digest = () => readJson(rubric).digest;

beforeAll(async () => {
  rubric = await smallRubric(undefined, { seeds: { draw: 1 } });
  run = await liveRun({ rubric });
  unwitnessed = await liveRun({ rubric, witnessed: false });
  trust = trustFile([[KEY, 'recorder']], [digest()]);
});

async function bundled(folder, options) {
  const out = join(tempDir(), 'bundle.zip');
  await signRun(folder, out, options);
  return out;
}

// The condition on reviews is tested with the reviews.
describe('a sheet is official', () => {
  const provisional = (reason) => ({ standing: 'provisional', provisionalBecause: [expect.stringContaining(reason)] });

  test('when every condition holds', async () => {
    expect(await sheetOf(run, { rubric, trust })).toMatchObject({
      standing: 'official',
      trust: 'attested',
      provisionalBecause: [],
      signers: [{ name: 'key-1' }],
    });
  });

  test('but not under the practice rubric, though it is built in and needs no listing', async () => {
    const skips = Object.keys(loadRubric('arcade').rubric.games).filter((game) => game !== 'lamps');
    expect(await sheetOf(await liveRun({ skips }), { trust: trustFile([[KEY, 'recorder']]) })).toMatchObject({
      standing: 'provisional',
      provisionalBecause: ['no suite score', 'seeds were not drawn'].map((reason) => expect.stringContaining(reason)),
      trust: 'attested',
    });
  });

  test('but not without a score', async () => {
    expect(await sheetOf(await liveRun({ rubric, skips: ['pairs'] }), { rubric, trust })).toMatchObject(
      provisional('no suite score'),
    );
  });

  test('but not unless the recorder said --witnessed', async () => {
    expect(await sheetOf(unwitnessed, { rubric, trust })).toMatchObject({
      ...provisional('witnessed'),
      trust: 'self-signed',
    });
  });

  test('but not unless the witness is listed, and as a recorder', async () => {
    for (const keys of [[[OTHER_KEY, 'recorder']], [[KEY, 'reviewer', 'verifier']]]) {
      expect(await sheetOf(run, { rubric, trust: trustFile(keys, [digest()]) })).toMatchObject({
        ...provisional('witnessed'),
        score: 2,
      });
    }
  });

  test('but not under a rubric that is neither built in nor listed', async () => {
    expect(await sheetOf(run, { rubric, trust: trustFile([[KEY, 'recorder']]) })).toMatchObject(provisional('rubric'));
  });

  test('but never for a built-in agent', async () => {
    const simulated = await recordRun({ rubric });
    const signed = await tickproof(['sign', simulated, '--witnessed', '--out', join(tempDir(), 'a.zip')]);
    expect([signed.code, signed.stderr]).toEqual([2, expect.stringContaining('refused for a built-in agent')]);
    const forged = copyOf(simulated);
    editJson(join(forged, 'run.json'), (manifest) => Object.assign(manifest, { witnessed: true }));
    expect((await sheetOf(reseal(forged), { rubric, trust })).trust).toBe('self-signed');
  });
});

describe('signers', () => {
  test('a listed recorder may witness a run by signing its bundle', async () => {
    const strangers = await liveRun({ rubric, key: OTHER_KEY, witnessed: false });
    expect((await sheetOf(await bundled(strangers, { key: KEY, witnessed: true }), { rubric, trust })).trust).toBe(
      'attested',
    );
    expect((await sheetOf(await bundled(strangers, { key: KEY }), { rubric, trust })).trust).toBe('self-signed');
  });

  test("a stranger's --witnessed does not join up with a listed key that never said it", async () => {
    expect(
      (await sheetOf(await bundled(unwitnessed, { key: OTHER_KEY, witnessed: true }), { rubric, trust })).trust,
    ).toBe('self-signed');
  });

  test('a submitter may name the agent, but not of a run that someone else witnessed', async () => {
    const named = await bundled(unwitnessed, {
      key: OTHER_KEY,
      name: 'mine',
      model: 'm1',
    });
    expect(await sheetOf(named, { rubric })).toMatchObject({ agent: 'mine', played: { model: 'm1' } });
    await expect(bundled(run, { key: OTHER_KEY, name: 'mine' })).rejects.toThrow('witnessed by another key');
  });

  test("a witness's seal, copied into another run, does not make that one attested", async () => {
    const members = await unzipped(await bundled(unwitnessed, { key: KEY, witnessed: true }));
    const other = await liveRun({ rubric, key: OTHER_KEY });
    writeFileSync(join(other, 'submission.seal.json'), members.at(-1).data);
    expect(await sheetOf(other, { rubric, trust })).toMatchObject({ score: null, trust: 'self-signed' });
  });

  test('an unlisted signer is rejected only under --require-trusted', async () => {
    const strangers = trustFile([[OTHER_KEY, 'recorder']]);
    expect((await sheetOf(run, { rubric, trust: strangers })).score).toBe(2);
    expect(await sheetOf(run, { rubric, trust: strangers, requireTrusted: true })).toMatchObject({
      score: null,
      problems: [{ code: 'signer-untrusted' }],
    });
    expect((await sheetOf(run, { rubric, trust, requireTrusted: true })).score).toBe(2);
  });
});
