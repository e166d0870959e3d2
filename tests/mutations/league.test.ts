import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { submitBundle } from '../../src/league/client/submit.js';
import { digestOf } from '../../src/model/digest.js';
import { authorization, call } from '../../src/record/league/client.js';
import { enter, newLeague, rubricOf, serve } from '../league/support.js';
import { liveRun } from '../support/runs.js';
import { membersOf, zipBytes } from '../support/zips.js';
import { anyChange, anyEdit, anyIndex, changed, edited } from './edits.js';
import { asFile, asResealed, CRASH, checkSheet, endingOf, mutations, sampleOf, verifier } from './support.js';

const rubric = await rubricOf({ lamps: {}, pairs: {} });
const dir = await newLeague([rubric], { limits: { submissionsPerDay: 1e6, requestsPerMinute: 1e6 } });
const server = await serve(dir);
const { link } = await enter(dir, server.url, 'Ada');
const sample = await sampleOf(await verifier(), await liveRun({ rubric, witnessed: false, loses: ['pairs'] }), rubric);

async function expectPage(path) {
  const response = await fetch(`${server.url}/${path}`);
  expect(response.status, path).toBe(200);
  expect(await response.text(), path).not.toMatch(CRASH);
}

/** Submits a bundle, and checks that the league scores it as `verify` does. */
async function sheetFor(bytes) {
  const zip = asFile(bytes.length > 0 ? bytes : '\0');
  const [{ id }, own] = await Promise.all([submitBundle(link, zip), sample.judge(zip)]);
  for (; ; await sleep(20)) {
    const { isWaiting, refusal, sheet, page } = await call<Record<string, string>>(
      link,
      'GET',
      `/api/submissions/${id}`,
    );
    if (isWaiting) continue;
    if (refusal) expect(refusal).not.toMatch(new RegExp(`${CRASH.source}|${dir}|tickproof-`));
    else if (page) await expectPage(page);
    const ranked = refusal ? null : checkSheet(JSON.parse(sheet));
    expect([endingOf(ranked), ranked?.score]).toEqual([endingOf(own), own?.score]);
    return ranked;
  }
}

mutations(
  'an upload that is damaged under its seal has the same score or none',
  { usual: 10, share: 200, reaches: ['refused'] },
  [anyIndex, anyChange],
  async (index, change) => {
    const repacked = () => zipBytes(changed(sample.sealed, change).members, 'tickproof bundle');
    const sheet = await sheetFor(index % 2 ? repacked() : edited(sample.bytes, change.edit));
    if (sheet?.score != null) expect(sheet.score).toBe(sample.sheet.score);
    return endingOf(sheet);
  },
);

mutations(
  'an upload that is changed and sealed again never scores more',
  { usual: 10, share: 250, reaches: ['malformed'] },
  [anyChange],
  async (change) => {
    const { members, name } = changed(sample.files, { ...change, how: 'edit' }, (each) => !each.endsWith('seal.json'));
    const sheet = await sheetFor(zipBytes(membersOf(asResealed(members, name))));
    if (sheet?.score != null) expect(sheet.score).toBeLessThanOrEqual(sample.sheet.score);
    return endingOf(sheet);
  },
);

/** Sends `body`, with a signature for `signed`. The answer is never the server's own failure. */
async function statusOf(method, type, body, signed = body) {
  const path = '/api/submissions';
  const headers = { 'content-type': type, authorization: authorization(link, method, path, digestOf(signed)) };
  const response = await fetch(server.url + path, { method, headers, body });
  const text = await response.text();
  expect(response.status, text).toBeLessThan(500);
  expect(text).not.toMatch(/\n\s+at |Cannot read prop/);
  return response.status;
}

mutations(
  'a damaged offer gets an answer, and an upload that is damaged on its way is not taken',
  { usual: 20, share: 150, reaches: ['400'] },
  [anyIndex, anyEdit],
  async (index, edit) => {
    const offer = Buffer.from(JSON.stringify({ digest: digestOf('new'), bytes: 3, rubric: 'short' }));
    if (index % 2) return statusOf('POST', 'application/json', edited(offer, edit));
    // The league reads no body for a bundle that it has already.
    const unseen = Buffer.concat([sample.bytes, Buffer.from('unseen')]);
    const status = await statusOf('PUT', 'application/zip', edited(unseen, edit), unseen);
    expect(status).toBeGreaterThanOrEqual(400);
    return status;
  },
);

test('the league has come through all of them, with no fault of its own', async () => {
  await expectPage('report.json');
  await expectPage('');
  expect(server.child.exitCode).toBe(null);
  const logged = (server.out.stdout + server.out.stderr).split('\n');
  const failures = logged.filter((line) => /failed|"level":50|^\s+at /.test(line));
  // A run may ask for a version of its game that the league lacks, of which the operator is told.
  expect(failures.filter((line) => !line.includes('"An episode was not checked: engine-version."'))).toEqual([]);
});
