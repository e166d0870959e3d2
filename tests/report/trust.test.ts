import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { addTrustedKey, removeTrustedKey, retireTrustedKey, signReview, writeSheet } from '../../src/index.js';
import { fingerprintOf, publicKeyPem } from '../../src/sign/public-key.js';
import { tempDir, tickproof } from '../support/cli.js';
import { editJson, KEY, liveRun, readJson, sheetOf, trustFile } from '../support/runs.js';
import { drawnRubric, REVIEWER, reportOf, rowsOf, sealed, standings, VERIFIER } from './support.js';

let rubric: string;
let run: string;
/** A rejection, and the review that takes it back. */
let reviews: Awaited<ReturnType<typeof signReview>>[];
const KEYS = { recorder: KEY, reviewer: REVIEWER, verifier: VERIFIER };

const newTrust = () =>
  trustFile(
    Object.entries(KEYS).map(([role, key]) => [key, role]),
    [readJson(rubric).digest],
  );
const review = (more) =>
  signReview(run, 'lamps', { rubric, decision: 'reject', reason: 'Seen.', key: REVIEWER, ...more });

beforeAll(async () => {
  rubric = await drawnRubric();
  run = await liveRun({ rubric, agent: { name: 'early' } });
  const rejection = await review({});
  reviews = [rejection, await review({ decision: { rung: null }, replaces: [rejection] })];
});

test.each(Object.keys(KEYS))('a sheet is official no longer once its %s is removed', async (role) => {
  const trust = newTrust();
  const sheets = [sealed(await sheetOf(run, { rubric, trust, reviews }))];
  expect(standings(sheets, trust)).toEqual(['official 1 early']);
  removeTrustedKey(trust, KEYS[role]);
  expect(rowsOf(reportOf(sheets, trust))).toMatchObject([
    { class: 'provisional', provisionalBecause: [expect.stringContaining(role)] },
  ]);
});

test('nor once its rubric is', async () => {
  const trust = newTrust();
  const sheets = [sealed(await sheetOf(run, { rubric, trust }))];
  editJson(trust, (file) => file.rubrics.pop());
  expect(standings(sheets, trust)).toEqual(['provisional 1 early']);
});

test.each(['recorder', 'verifier'])('a retired %s keeps what it signed, and can backdate nothing', async (role) => {
  const [trust, before] = [newTrust(), newTrust()];
  const early = sealed(await sheetOf(run, { rubric, trust }));
  retireTrustedKey(trust, KEYS[role], [early]);
  const late = await liveRun({ rubric, agent: { name: 'late' } });
  const backdated = sealed(await sheetOf(late, { rubric, trust: before }), VERIFIER, '2001-01-01T00:00:00.000Z');
  expect(standings([early, backdated], trust)).toEqual(['official 1 early', 'provisional 1 late']);
  expect((await sheetOf(run, { rubric, trust })).standing).toBe('official');
  expect((await sheetOf(late, { rubric, trust })).standing).toBe(role === 'recorder' ? 'provisional' : 'official');
  expect(() => retireTrustedKey(trust, KEYS[role], [backdated])).toThrow('retired since');
  expect(() =>
    addTrustedKey(trust, KEYS[role], readJson(trust).keys.find((each) => each.retired).name, [role]),
  ).toThrow('retired');
});

test("a retired reviewer's rejection holds, and they cannot take it back", async () => {
  const trust = newTrust();
  retireTrustedKey(trust, REVIEWER, [await sheetOf(run, { rubric, trust, reviews: reviews.slice(0, 1) })]);
  const { episodes } = await sheetOf(run, { rubric, trust, reviews });
  expect([episodes[0].verdict, ...episodes[0].reviews.map(({ effect }) => effect).sort()]).toEqual([
    'rejected',
    'applied',
    'unlisted',
  ]);
});

test('the commands list, retire and remove a key by its name, fingerprint or file', async () => {
  const [cwd, trust] = [tempDir(), newTrust()];
  const command = (...args) => tickproof(['trust', ...args, '--trust', trust], { cwd });
  expect(await command('retire', 'key-3')).toMatchObject({ code: 2, stderr: expect.stringContaining('--sheets') });
  await writeSheet(join(cwd, 'sheets'), await sheetOf(run, { rubric, trust }), {}, VERIFIER);
  expect((await command('retire', 'key-3')).stdout).toContain('keeping 1 signature');
  expect(standings([join(cwd, 'sheets')], trust)).toEqual(['official 1 early']);
  writeFileSync(join(cwd, 'reviewer.pub'), publicKeyPem(REVIEWER.publicKey));
  for (const key of ['reviewer.pub', fingerprintOf(KEY.publicKey)]) expect((await command('remove', key)).code).toBe(0);
  expect(await command('remove', 'key-1')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('does not list key-1'),
  });
  expect((await command('list')).stdout).toMatch(
    /^SHA256:\S+ {2}key-3 \(verifier; retired .*\)\nsha256:\w+ {2}a rubric\n$/,
  );
});
