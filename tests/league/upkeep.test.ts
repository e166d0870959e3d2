// What an operator and reviewers do to a league that is running, and how it bears faults.
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test } from 'vitest';
import { dispute } from '../../src/league/client/dispute.js';
import { listCases, reviewInLeague } from '../../src/league/client/review.js';
import { submitBundle, verdictOn } from '../../src/league/client/submit.js';
import { openCases } from '../../src/league/disputes/disputes.js';
import { revokeReviewer } from '../../src/league/disputes/revoke.js';
import { setSuspended } from '../../src/league/entrants.js';
import { regrade } from '../../src/league/grading/regrade.js';
import { waiting } from '../../src/league/runs.js';
import { findLeague } from '../../src/record/league/client.js';
import { formatReport } from '../../src/report/formats.js';
import { reportOf, rowsOf } from '../report/support.js';
import { cleared, fromTo, newRun, playAttempts, QUEST, rubricWith } from '../saves/support.js';
import { tempDir, tickproof, until } from '../support/cli.js';
import { editJson, liveRun, reseal } from '../support/runs.js';
import { membersOf, zipOf } from '../support/zips.js';
import {
  enter,
  forfeit,
  hastyTimers,
  inLeague,
  newLeague,
  rubricOf,
  serve,
  sheetOf,
  startAttempt,
  viewOf,
} from './support.js';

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
const { env, hasten } = hastyTimers();
const server = await serve(dir, { env: { ...env, TMPDIR: temporary }, args: ['--jobs', '1'] });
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
  await forfeit(ada.link, attempt);
  await sheetOf(ada.link, attempt);
  return { id: attempt.id, zip: join(dir, 'store/runs', `${attempt.id}.zip`) };
}

async function questRun(end = {}) {
  const run = await newRun(saves);
  await playAttempts(run, 'quest', [{ ...fromTo({}, cleared(1)), end }]);
  return run.folder;
}

const setGrading = (run, change) =>
  inLeague(dir, ({ db }) => db.updateTable('gradings').set(change).where('run', '=', run).execute());
const gradingOf = (run) =>
  inLeague(dir, ({ db }) => db.selectFrom('gradings').selectAll().where('run', '=', run).executeTakeFirst());
/** As a run is that has yet to be verified, after that many failures. */
const unverified = (failures) => ({ ...waiting(0), failures, sheet: null, seal: null, row: null, isSound: 0 });
const logs = (words) => until(() => server.out.stderr.includes(words), words);

/** Puts a pipe in place of a file, so that reading it lasts. Gives what ends that, with the file's bytes or others. */
function hang(file) {
  const whole = readFileSync(file);
  rmSync(file);
  execFileSync('mkfifo', [file]);
  return async (bytes = whole) => {
    const pipe = await open(file, 'w');
    rmSync(file);
    writeFileSync(file, whole);
    await pipe.writeFile(bytes).catch(() => {});
    await pipe.close();
  };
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
  const { id, sheet } = await submitted(await questRun(), 'trial');
  const { score: automatic, episodes } = JSON.parse(sheet);
  const joined = await submitted(await questRun({ earlierSeals: [episodes[0].evidence] }), 'trial');
  async function score() {
    await Promise.all([id, joined.id].map(settled));
    const report = await reportFromSheets();
    expect([await textAt('report.json'), await textAt('report.json', other.url)]).toEqual([report, report]);
    const rows = rowsOf(JSON.parse(report));
    const pages = [id, joined.id].map(async (run) => (await gradingOf(run)).row);
    return (await Promise.all(pages)).map((page) => rows.find((row) => row.id === page).score);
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
  // A review may take from the run that was joined from its evidence, and never add to it.
  expect([automatic > 0, await score()]).toEqual([true, [0, 0]]);
  await dispute(ada.link, id, 'quest', 'It earned more.');
  expect((await review(bob, '--rung', 'level-4', '--replaces', first)).stdout).toContain('Score: 100');
  expect((await listCases(ann.link)).disputes).toEqual([]);

  expect((await tickproof(['trust', 'remove', 'Bob', '--trust', join(dir, 'trust.json')])).stderr).toContain(
    'league remove',
  );
  expect((await league('retire', 'Bob')).stdout).toContain('keeping 1 review');
  const again = { decision: 'reject', reason: 'Late.' };
  await expect(reviewInLeague(await findLeague(other.url, bob.key), id, 'quest', again)).rejects.toThrow('was retired');
  await expect(inLeague(dir, (opened) => setSuspended(opened, 'Bob', false))).rejects.toThrow('for good');
  await inLeague(dir, (opened) => regrade(opened));
  expect(await score()).toEqual([100, automatic]);

  expect((await league('remove', 'Bob')).stdout).toContain('Opened 1 dispute again');
  expect(await score()).toEqual([0, 0]);
  expect((await listCases(ann.link)).disputes).toMatchObject([{ reason: 'It earned more.', answer: null }]);
  await inLeague(dir, (opened) => revokeReviewer(opened, 'Ann', 'removed'));
  expect(await score()).toEqual([automatic, automatic]);
  expect(await jsonAt('trust.json', other.url)).toEqual(JSON.parse(readFileSync(join(dir, 'trust.json'), 'utf8')));
  await other.stop();
});

describe('an attempt that cannot be verified counts in its mean, and is tried again', () => {
  let id: string;
  let zip: string;
  let whole: Buffer;
  beforeAll(async () => {
    await forfeited('unlucky');
    ({ id, zip } = await forfeited('unlucky'));
    whole = readFileSync(zip);
  });
  const scored = (score) =>
    until(async () => (await rowNamed('unlucky')).attempts[1].score === score, `a score of ${score}`);
  async function triedAgain() {
    expect((await gradingOf(id)).dueAt).not.toBe(null);
    writeFileSync(zip, whole);
    await setGrading(id, { dueAt: 0 });
    await scored(0);
  }

  test('where verifying throws, and its page says so', async () => {
    const { attempts: before } = await rowNamed('unlucky');
    writeFileSync(zip, 'damaged');
    await setGrading(id, unverified(3));
    const sheet = await sheetOf(ada.link, { id });
    expect(sheet).toMatchObject({ score: null, entrant: { attempt: 2 }, problems: [{ code: 'verifier-fault' }] });
    const { attempts, class: kind } = await rowNamed('unlucky');
    expect([kind, attempts]).toMatchObject([
      'official',
      [
        { id: before[0].id, score: 0 },
        { id: before[1].id, score: null },
      ],
    ]);
    const [{ page, isWaiting }] = (await jsonAt(`api/runs/${id}`)).gradings;
    expect([isWaiting, await textAt(page)]).toEqual([false, expect.stringContaining('could not verify the attempt')]);
    await triedAgain();
  });

  test('where it cannot be fetched, though only after an hour', async () => {
    rmSync(zip);
    await setGrading(id, unverified(9));
    await logs(`The store has no runs/${id}`);
    expect((await viewOf(ada.link, { id })).state).toBe('verifying');
    const longAgo = { acceptedAt: Date.now() - 7200_000 };
    await inLeague(dir, ({ db }) => db.updateTable('runs').set(longAgo).where('id', '=', id).execute());
    await setGrading(id, unverified(9));
    expect((await sheetOf(ada.link, { id })).score).toBe(null);
    await triedAgain();
  });

  test('where it kills its servers', async () => {
    await setGrading(id, { ...unverified(0), claim: 'lapsed 7' });
    await logs('Each server that took it stopped.');
    expect((await sheetOf(ada.link, { id })).score).toBe(null);
    await triedAgain();
  });

  test('where it hangs, which holds up no other run', async () => {
    const end = hang(zip);
    hasten({ 300000: 1, 3600000: 1 });
    await setGrading(id, unverified(0));
    await logs('It has taken an hour').finally(() => hasten({}));
    expect(await sheetOf(ada.link, { id })).toMatchObject({ score: null, problems: [{ code: 'verifier-fault' }] });
    await forfeited('meanwhile');
    await end();
    await scored(0);
  });

  test('where it hangs and then fails, ever more rarely', async () => {
    const end = hang(zip);
    hasten({ 3600000: 1 });
    await setGrading(id, unverified(2));
    await scored(null).finally(() => hasten({}));
    await end(Buffer.from('damaged'));
    writeFileSync(zip, 'damaged');
    await until(async () => (await gradingOf(id)).failures === 3, 'the try to fail');
    await setGrading(id, { failures: 20, dueAt: 0 });
    await until(async () => (await gradingOf(id)).failures === 21, 'the next try to fail');
    expect((await gradingOf(id)).dueAt - Date.now()).toBeGreaterThan(24 * 3600_000);
    await triedAgain();
  });
});

test('the log names why an episode was not checked', async () => {
  const run = await liveRun({ rubric: short, witnessed: false, agent: { name: 'newer' } });
  const episode = readdirSync(run).find((name) => name.startsWith('lamps'));
  editJson(join(run, episode, 'episode.json'), ({ replay }) => Object.assign(replay, { version: '99' }));
  const { id } = await submitted(await reseal(run));
  await logs(`"run":"${id}","failures":0,"cause":"An episode was not checked: engine-version."`);
  expect((await rowNamed('newer')).score).toBe(null);
});

test('a submission that hangs is ended after a day, and one that is withdrawn leaves the board until it is taken back', async () => {
  const { id } = await submitted(await liveRun({ rubric: short, witnessed: false, agent: { name: 'unwanted' } }));
  const { object } = await inLeague(dir, ({ db }) =>
    db.selectFrom('runs').selectAll().where('id', '=', id).executeTakeFirst(),
  );
  const end = hang(join(dir, 'store', object));
  hasten({ 86400000: 300 });
  await setGrading(id, { ...waiting(2), failures: 9 });
  await logs('It has taken a day').finally(() => hasten({}));
  await settled(id);
  expect((await rowNamed('unwanted')).score).toBe(1);
  const leftOver = () => readdirSync(temporary).flatMap((name) => readdirSync(join(temporary, name)));
  await until(() => leftOver().length === 0, "the try's files to go");
  await end();

  await dispute(ada.link, id, JSON.parse((await gradingOf(id)).sheet).episodes[0].id, 'Take it off.');
  expect((await league('withdraw', id)).stdout).toContain(`Withdrew the run ${id}`);
  expect(await verdictOn(ada.link, id)).toMatchObject({ sheet: null, refusal: "The league's operator withdrew it." });
  expect([await rowNamed('unwanted'), (await inLeague(dir, openCases)).disputes.map(({ run }) => run)]).toEqual([
    undefined,
    expect.not.arrayContaining([id]),
  ]);
  await inLeague(dir, (opened) => regrade(opened, { run: id }));
  expect(await verdictOn(ada.link, id)).toMatchObject({ refusal: null });
  expect((await rowNamed('unwanted')).score).toBe(1);
});

test('replays that are slow to make hold up no board, and those that failed are made when they can be', async () => {
  const { id, zip } = await forfeited('slow');
  const [{ page }] = (await jsonAt(`api/runs/${id}`)).gradings;
  const [replay] = /runs\/\w+\/lamps[\w-]+\.html/.exec(await textAt(page));
  const end = hang(zip);
  let answered = 0;
  const waits = Array.from({ length: 12 }, () => fetch(`${url}/${replay}`).finally(() => answered++));
  await submitted(await liveRun({ rubric: short, witnessed: false, agent: { name: 'later' } }));
  expect([await rowNamed('later'), answered]).toEqual([expect.anything(), 0]);

  await end('damaged');
  const failed = await Promise.all(waits);
  expect(failed.map(({ status, headers }) => `${status} ${headers.get('retry-after')}`)).toEqual(
    Array(12).fill('503 1'),
  );
  await sleep(1000);
  expect((await fetch(`${url}/${replay}`)).status).toBe(200);
});

test("regrading takes a run of another rubric, by its page's address", async () => {
  const { id, page } = await submitted(await liveRun({ rubric: short, witnessed: false, agent: { name: 'twice' } }));
  const regraded = await league('regrade', '--rubric', 'other', '--from', 'short', '--run', `${url}/${page}`);
  expect(regraded.stdout).toContain('1 sheet');
  await settled(id);
  const { gradings } = await jsonAt(`api/runs/${id}`);
  expect(gradings.map(({ sheet }) => JSON.parse(sheet).rubric.name).sort()).toEqual(['other', 'short']);
});

test('the temporary files of a server that was killed are removed, and no others', () => {
  expect(Object.keys(LEFT).map((name) => existsSync(join(temporary, name)))).toEqual([false, true, true]);
});
