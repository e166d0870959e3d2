// What an operator and reviewers do to a league that is running, and how it bears faults.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { dispute } from '../../src/league/client/dispute.js';
import { listCases, reviewInLeague } from '../../src/league/client/review.js';
import { submitBundle, verdictOn } from '../../src/league/client/submit.js';
import { setSuspended } from '../../src/league/entrants.js';
import { regrade } from '../../src/league/grading/regrade.js';
import { waiting } from '../../src/league/runs.js';
import { call, findLeague } from '../../src/record/league/client.js';
import { formatReport } from '../../src/report/formats.js';
import { reportOf, rowsOf } from '../report/support.js';
import { cleared, newRun, playAttempts, QUEST, rubricWith } from '../saves/support.js';
import { tempDir, tickproof, until } from '../support/cli.js';
import { liveRun } from '../support/runs.js';
import { membersOf, zipOf } from '../support/zips.js';
import { connect, enter, idle, inLeague, newLeague, rubricOf, serve, sheetOf, startAttempt } from './support.js';

const [short, saves] = [await rubricOf({ lamps: {} }), await rubricWith({ quest: QUEST })];
const dir = await newLeague([short, saves, await rubricOf({ lamps: {} }, { name: 'other' })]);
/** What one server left long ago, what another is using, and what is no server's. */
const LEFT = {
  'tickproof-server-scratch-dead': 0,
  'tickproof-server-scratch-live': Date.now() / 1000,
  'tickproof-league': 0,
};
const temporary = tempDir();
for (const [name, seconds] of Object.entries(LEFT)) {
  mkdirSync(join(temporary, name));
  utimesSync(join(temporary, name), seconds, seconds);
}
const server = await serve(dir, { env: { TMPDIR: temporary } });
const { url } = server;
const ada = await enter(dir, url, 'Ada');

const textAt = async (path, at = url) => (await fetch(`${at}/${path}`)).text();
const jsonAt = async (path, at = url) => JSON.parse(await textAt(path, at));
const rowNamed = async (name) => rowsOf(await jsonAt('report.json')).find(({ agent }) => agent === name);
const league = (command, ...args) => tickproof(['league', command, dir, ...args]);
const settled = (run) => until(async () => (await jsonAt(`api/runs/${run}`)).gradings.every((each) => !each.isWaiting));
const submitted = async (run, rubric = undefined) =>
  verdictOn(ada.link, (await submitBundle(ada.link, zipOf(membersOf(run)), rubric)).id);

async function forfeited(name) {
  const attempt = await startAttempt(ada.link, { agent: { name } });
  await call(ada.link, 'POST', `/api/attempts/${attempt.id}/forfeit`);
  await sheetOf(ada.link, attempt);
  return { id: attempt.id, zip: join(dir, 'store/runs', `${attempt.id}.zip`) };
}

/** What `report` gives for the sheets and the trust file that anyone can fetch. */
async function reportFromSheets() {
  const views = await Promise.all((await jsonAt('api/runs')).runs.map(({ id }) => jsonAt(`api/runs/${id}`)));
  const files = views.flatMap(({ gradings }) =>
    gradings.map(({ sheet, seal }) => new Map(Object.entries({ 'sheet.json': sheet, 'sheet.seal.json': seal }))),
  );
  return formatReport(reportOf(files, await jsonAt('trust.json')), 'json');
}

test("reviews correct a rung and replace each other, and a removed reviewer's are withdrawn on every server", async () => {
  const [ann, bob] = [await enter(dir, url, 'Ann', 'reviewer'), await enter(dir, url, 'Bob', 'reviewer')];
  // Another server's copy of the folder, whose trust file no command changes.
  const copy = tempDir();
  for (const name of ['league.json', 'key.pem', 'trust.json']) cpSync(join(dir, name), join(copy, name));
  execFileSync('ln', ['-s', join(dir, 'league.db'), join(dir, 'store'), copy]);
  const other = await serve(copy);
  const run = await newRun(saves);
  const snapshots = [
    ['start', 0, {}],
    ['end', 60, cleared(1)],
  ];
  await playAttempts(run, 'quest', [{ snapshots }]);
  const { id, sheet } = await submitted(run.folder, 'trial');
  const automatic = JSON.parse(sheet).score;
  async function score() {
    await settled(id);
    const report = await reportFromSheets();
    expect([await textAt('report.json'), await textAt('report.json', other.url)]).toEqual([report, report]);
    return (await rowNamed('tester')).score;
  }
  const review = ({ keyFile }, ...args) =>
    tickproof([
      'review',
      id,
      'quest',
      '--league',
      url,
      '--key',
      keyFile,
      '--reason',
      'I looked.',
      '--correct',
      ...args,
    ]);

  const [, first] = /review sha256:(\w{12})/.exec((await review(ann, '--rung', 'none')).stderr);
  expect([automatic > 0, await score()]).toEqual([true, 0]);
  await dispute(ada.link, id, 'quest', 'It earned more.');
  expect((await review(bob, '--rung', 'level-4', '--replaces', first)).stdout).toContain('Score: 100');
  expect((await listCases(ann.link)).disputes).toEqual([]);

  expect((await tickproof(['trust', 'remove', 'Bob', '--trust', join(dir, 'trust.json')])).stderr).toContain(
    'league remove',
  );
  expect((await league('retire', 'Bob')).stdout).toContain('keeping 1 review');
  const again = { decision: 'reject', reason: 'Late.' };
  await expect(reviewInLeague(await findLeague(other.url, bob.key), id, 'quest', again)).rejects.toThrow('was retired');
  await expect(inLeague(dir, (open) => setSuspended(open, 'Bob', false))).rejects.toThrow('for good');
  await inLeague(dir, (open) => regrade(open));
  expect(await score()).toBe(100);

  expect((await league('remove', 'Bob')).stdout).toContain('Opened 1 dispute again');
  expect(await score()).toBe(0);
  expect((await listCases(ann.link)).disputes).toMatchObject([{ reason: 'It earned more.', answer: null }]);
  await league('remove', 'Ann');
  expect(await score()).toBe(automatic);
  expect(await jsonAt('trust.json', other.url)).toEqual(JSON.parse(readFileSync(join(dir, 'trust.json'), 'utf8')));
  await other.stop();
});

test('an attempt that cannot be verified counts in its mean, says so, and is tried again', async () => {
  await forfeited('unlucky');
  const { id, zip } = await forfeited('unlucky');
  const [whole, { attempts: before }] = [readFileSync(zip), await rowNamed('unlucky')];
  const grading = (change) =>
    inLeague(dir, ({ db }) => db.updateTable('gradings').set(change).where('run', '=', id).execute());
  writeFileSync(zip, 'damaged');
  await grading({ ...waiting(0), failures: 2, sheet: null, seal: null, row: null });
  const sheet = await sheetOf(ada.link, { id });
  expect(sheet).toMatchObject({ score: null, entrant: { attempt: 2 }, problems: [{ code: 'verifier-fault' }] });
  const { attempts, class: kind } = await rowNamed('unlucky');
  expect([kind, attempts.map(({ id, score }) => [id, score])]).toEqual([
    'official',
    [
      [before[0].id, 0],
      [before[1].id, null],
    ],
  ]);
  const [{ page, isWaiting }] = (await jsonAt(`api/runs/${id}`)).gradings;
  expect([isWaiting, await textAt(page)]).toEqual([false, expect.stringContaining('could not verify the attempt')]);

  writeFileSync(zip, whole);
  const scoreNow = async () => (await rowNamed('unlucky')).attempts[1].score;
  await until(async () => (await sleep(100).then(scoreNow)) === 0, 'the next try');

  // A run that cannot be fetched is waited for, and only after an hour does the attempt count without it.
  rmSync(zip);
  await grading({ ...waiting(0), failures: 9, sheet: null, seal: null, row: null });
  await until(() => server.out.stderr.includes(`The store has no runs/${id}`));
  expect((await call(ada.link, 'GET', `/api/attempts/${id}`)).state).toBe('verifying');
  const longAgo = { acceptedAt: Date.now() - 7200_000 };
  await inLeague(dir, ({ db }) => db.updateTable('runs').set(longAgo).where('id', '=', id).execute());
  expect((await sheetOf(ada.link, { id })).score).toBe(null);
  writeFileSync(zip, whole);
});

test('an attempt whose verifying kills its servers, or hangs, counts in its mean until it is verified', async () => {
  const own = await newLeague([short]);
  const clock = join(tempDir(), 'short-hour.cjs');
  const shorten = 'setTimeout = (work, ms, ...rest) => real(work, ms === 3600_000 ? 1000 : ms, ...rest);';
  writeFileSync(clock, `const real = setTimeout; if (require('node:worker_threads').isMainThread) ${shorten}`);
  const hasty = await serve(own, { args: ['--jobs', '1'], env: { NODE_OPTIONS: `--require ${clock}` } });
  const { link } = await enter(own, hasty.url);
  const { id } = await startAttempt(link);
  await call(link, 'POST', `/api/attempts/${id}/forfeit`);
  const rankedAt = (score) =>
    until(async () => {
      const [row] = rowsOf(await sleep(100).then(() => jsonAt('report.json', hasty.url)));
      return row?.attempts[0].score === score;
    }, `a score of ${score}`);
  const unverified = (change) =>
    inLeague(own, ({ db }) =>
      db
        .updateTable('gradings')
        .set({ ...waiting(0), sheet: null, seal: null, row: null, ...change })
        .execute(),
    );
  await rankedAt(0);

  await unverified({ claim: 'lapsed 7' });
  await rankedAt(null);
  expect(hasty.out.stderr).toContain('Each server that took it stopped.');

  const zip = join(own, 'store/runs', `${id}.zip`);
  const whole = readFileSync(zip);
  rmSync(zip);
  execFileSync('mkfifo', [zip]);
  await unverified({});
  expect(await sheetOf(link, { id })).toMatchObject({ score: null, problems: [{ code: 'verifier-fault' }] });
  await writeFile(zip, whole);
  await rankedAt(0);
  await hasty.stop();
});

test('replays that are slow to make hold up no board, and those that failed are made when they can be', async () => {
  const { id, zip } = await forfeited('slow');
  const [{ page }] = (await jsonAt(`api/runs/${id}`)).gradings;
  const [replay] = /runs\/\w+\/lamps[\w-]+\.html/.exec(await textAt(page));
  // Reading a pipe lasts until something is written to it.
  renameSync(zip, `${zip}.away`);
  execFileSync('mkfifo', [zip]);
  let answered = 0;
  const waits = Array.from({ length: 12 }, () => fetch(`${url}/${replay}`).finally(() => answered++));
  await submitted(await liveRun({ rubric: short, witnessed: false, agent: { name: 'meanwhile' } }));
  expect([await rowNamed('meanwhile'), answered]).toEqual([expect.anything(), 0]);

  await writeFile(zip, 'damaged');
  const failed = await Promise.all(waits);
  expect(failed.map(({ status, headers }) => `${status} ${headers.get('retry-after')}`)).toEqual(
    Array(12).fill('503 1'),
  );
  rmSync(zip);
  renameSync(`${zip}.away`, zip);
  await sleep(1000);
  expect((await fetch(`${url}/${replay}`)).status).toBe(200);
});

test('regrading takes the runs of another rubric, or one run', async () => {
  const [one, two] = [await forfeited('one'), await forfeited('two')];
  const rubricsOf = async ({ id }) => {
    await settled(id);
    return (await jsonAt(`api/runs/${id}`)).gradings.map(({ sheet }) => JSON.parse(sheet).rubric.name).sort();
  };
  const [{ page }] = (await jsonAt(`api/runs/${one.id}`)).gradings;
  const toOther = { rubric: 'other', run: one.id.slice(0, 12) };
  await expect(inLeague(dir, (open) => regrade(open, toOther))).rejects.toThrow('did not come in under other');
  const regraded = await league('regrade', '--rubric', 'other', '--from', 'short', '--run', `${url}/${page}`);
  expect(regraded.stdout).toContain('1 sheet');
  expect([await rubricsOf(one), await rubricsOf(two)]).toEqual([['other', 'short'], ['short']]);
  await inLeague(dir, (open) => regrade(open, { rubric: 'other', from: 'short' }));
  expect(await rubricsOf(two)).toEqual(['other', 'short']);
});

test('an attempt that is open during a backup goes on from its last turn in the restored league', async () => {
  const attempt = await startAttempt(ada.link, { agent: { name: 'midway' } });
  const first = await connect(ada.link, attempt);
  first.send({ type: 'start' });
  first.send({ type: 'reply', nonce: (await first.next()).nonce, actions: ['move 5 5'] });
  const { tick } = await first.next();
  const [backup, restored] = [join(tempDir(), 'backup'), join(tempDir(), 'league')];
  expect(await league('backup', backup)).toMatchObject({ code: 0 });
  expect(await tickproof(['league', 'restore', backup, restored])).toMatchObject({ code: 0 });
  const link = await findLeague((await serve(restored)).url, ada.key);
  const second = await connect(link, attempt);
  second.send({ type: 'start' });
  const picture = await second.next();
  expect([picture.tick, tick]).toEqual([30, 30]);
  await idle(second, picture);
  const { standing, episodes } = await sheetOf(link, attempt);
  expect([standing, episodes[0].interruptions.length, episodes[0].activity.inputs]).toEqual(['official', 1, 1]);
});

test('the temporary files of a server that was killed are removed, and no others', () => {
  expect(Object.keys(LEFT).map((name) => existsSync(join(temporary, name)))).toEqual([false, true, true]);
});
