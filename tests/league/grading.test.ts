// What becomes of work that fails, with no server running.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { openDatabase } from '../../src/league/database/open.js';
import { regradeHolders } from '../../src/league/disputes/reviews.js';
import { admit } from '../../src/league/entrants.js';
import { sealed, standIn } from '../../src/league/grading/grade.js';
import { afterDeaths, afterError, afterOutage, afterOutcome } from '../../src/league/grading/outcome.js';
import { regrade } from '../../src/league/grading/regrade.js';
import { withdrawSubmission } from '../../src/league/grading/withdraw.js';
import { claimWork, finish, postpone, renewClaim, retryLater, waitOut } from '../../src/league/grading/work.js';
import { planAttempt } from '../../src/league/play/plan.js';
import { findRubric } from '../../src/league/rubrics.js';
import { acceptRun, TURN } from '../../src/league/runs.js';
import { defaultSettings } from '../../src/league/settings.js';
import { loadRubric } from '../../src/rubric/find.js';
import { fingerprintOf } from '../../src/sign/public-key.js';
import { reportOf, rowsOf } from '../report/support.js';
import { tempDir } from '../support/cli.js';
import { KEY, liveRun, readJson, sheetOf, trustFile } from '../support/runs.js';
import { inLeague, newLeague, rubricOf } from './support.js';

const rubric = await rubricOf({ lamps: {} });
const base = await sheetOf(await liveRun({ rubric }), { rubric });
const other = await rubricOf({ lamps: {} }, { name: 'other' });
const RUN = 'a'.repeat(32);

/** Gives `work` a league that has taken one run. */
async function withRun(kind, work) {
  await inLeague(await newLeague([rubric, other]), async (league) => {
    const { db } = league;
    const { id: entrant } = await admit(league, KEY, 'Ada', 'entrant');
    const accept = (id, as = kind) => acceptRun(db, { id, entrant, kind: as, object: 'x' }, base.rubric.digest);
    await accept(RUN);
    const stored = () => db.selectFrom('gradings').selectAll().executeTakeFirst();
    /** Its pause is over, or its server has died. */
    async function claimAgain() {
      await db.updateTable('gradings').set({ dueAt: 0 }).where('dueAt', 'is not', null).execute();
      return claimWork(db);
    }
    async function tryWith(outcome) {
      const claimed = await claimAgain();
      const next = afterOutcome(claimed, outcome);
      await (typeof next === 'function' ? next(db, claimed) : finish(db, claimed, next, 0));
    }
    await work({ league, db, entrant, accept, stored, claimAgain, tryWith });
  });
}

const unchecked = (code) => sealed({ ...base, score: null, problems: [{ code, message: 'It failed.' }] }, KEY);

test('a submission is suspect once eight claims in a row have lapsed, and is withdrawn after two more', () =>
  withRun('submission', async ({ league, db, stored, claimAgain }) => {
    for (let lapses = 0; lapses < 8; lapses++)
      expect(await claimAgain()).toMatchObject({ isSuspect: false, failures: 0 });
    const suspects = [];
    for (let work = await claimAgain(); work && suspects.length < 10; work = await claimAgain()) {
      suspects.push(work.isSuspect);
      if (work.isSuspect) await afterDeaths(work)(db, work);
    }
    expect(suspects).toEqual([true, false, true, false, true]);
    expect([(await stored()).refusal, await regrade(league)]).toEqual([expect.stringContaining('withdrew it'), 0]);
    await regrade(league, { run: RUN });
    expect(await claimWork(db)).toMatchObject({ isSuspect: false, failures: 0 });
    expect(await regrade(league)).toBe(1);
  }));

test('a submission that kills its servers under another rubric keeps its own sheet', () =>
  withRun('submission', async ({ league, db, claimAgain, tryWith }) => {
    await tryWith(sealed(base, KEY));
    await regrade(league, { rubric: 'other', from: 'short' });
    for (let work = await claimAgain(); work; work = await claimAgain()) {
      const next = work.isSuspect && afterDeaths(work);
      if (next) await (typeof next === 'function' ? next(db, work) : finish(db, work, next, 0));
    }
    expect(await db.selectFrom('gradings').select(['row', 'refusal']).orderBy('row').execute()).toEqual([
      { row: null, refusal: 'Each server that verified it stopped.' },
      { row: sealed(base, KEY).row, refusal: null },
    ]);
  }));

test('an overdue attempt that closes just as it is claimed is verified, and not left with no score', () =>
  withRun('attempt', async ({ league, db, entrant }) => {
    const attempt = { id: RUN, entrant, number: 1, rubric: base.rubric.digest, plan: '', receipt: '' };
    await db
      .insertInto('attempts')
      .values({ ...attempt, startedAt: 0, movedAt: 0 })
      .execute();
    const otherServer = await openDatabase(join(league.folder, 'league.db'));
    const closing = otherServer.updateTable('attempts').set({ closedAt: 1 });
    const closedAfterFirstQuery = db.withPlugin({
      transformQuery: ({ node }) => node,
      transformResult: ({ result }) => closing.execute().then(() => result),
    });
    const work = await claimWork(closedAfterFirstQuery).finally(() => otherServer.destroy());
    expect(work).toMatchObject({ run: RUN, isOpen: false });
  }));

test('withdrawing ends the try that is under way, and is not for an attempt', () =>
  withRun('submission', async ({ league, db, accept }) => {
    const work = await claimWork(db);
    expect(await renewClaim(db, work)).toBe(true);
    await withdrawSubmission(league, RUN);
    expect([await renewClaim(db, work), await finish(db, work, sealed(base, KEY), 0)]).toEqual([false, false]);
    await accept('b'.repeat(32), 'attempt');
    await expect(withdrawSubmission(league, 'b'.repeat(12))).rejects.toThrow('every attempt counts');
  }));

test("a slow try holds up its own entrant's submissions, and never their attempts", () =>
  withRun('submission', async ({ db, entrant, accept }) => {
    await accept('attempt', 'attempt');
    expect([(await claimWork(db, [entrant])).run, await claimWork(db, [entrant])]).toEqual(['attempt', undefined]);
    expect((await claimWork(db, ['another'])).run).toBe(RUN);
  }));

test("an entrant's slow try does not put off a review of their submission", () =>
  withRun('submission', async ({ db, entrant, tryWith }) => {
    await tryWith(sealed(base, KEY));
    await regradeHolders(db, [base.episodes[0].evidence]);
    expect(await claimWork(db, [entrant])).toMatchObject({ run: RUN });
  }));

test('a run with a sheet that fails to be graded again is tried often only while a reviewer waits', () => {
  const work = { kind: 'attempt', hasSheet: true, isSound: false, failures: 3 };
  const next = (turn) => afterError({ ...work, turn });
  expect([TURN.review, TURN.regrading, TURN.retry].map(next)).toEqual([postpone, retryLater, retryLater]);
});

test.for(['verifier-fault', 'tool-missing'])(
  'a sheet with a %s replaces no sound one, unless that lacks a review',
  (code) =>
    withRun('submission', async ({ league, db, stored, tryWith }) => {
      const [sound, faulty] = [sealed(base, KEY), unchecked(code)];
      await tryWith(sound);
      await regrade(league);
      for (let tries = 0; tries < 6; tries++) await tryWith(faulty);
      expect(await stored()).toMatchObject({ sheet: sound.sheet, turn: TURN.retry, dueAt: expect.any(Number) });
      await regradeHolders(db, [base.episodes[0].evidence]);
      for (let tries = 0; tries < 4 && (await stored()).dueAt !== null; tries++) await tryWith(faulty);
      expect((await stored()).sheet).toBe(faulty.sheet);
    }),
);

test("the verifier's fault on a submission is tried again, and not for ever", () =>
  withRun('submission', async ({ stored, tryWith }) => {
    const faulty = unchecked('verifier-fault');
    let tries = 0;
    for (; tries < 30 && (await stored()).dueAt !== null; tries++) await tryWith(faulty);
    expect([tries, (await stored()).sheet]).toEqual([17, faulty.sheet]);
  }));

test('an outage gives a 0 only to an attempt that is overdue under its own rubric, and a full disk refuses no bundle at once', () => {
  const work = { kind: 'attempt', rubric: 'own', ownRubric: 'own', hasSheet: false, failures: 3, acceptedAt: 0 };
  const full = { mayBeOwn: true };
  const bundle = { ...work, kind: 'submission' };
  expect([afterOutage(work, {}), afterOutage({ ...work, rubric: 'new' }, {})]).toEqual(['no-score', waitOut]);
  expect([afterOutage({ ...bundle, acceptedAt: Date.now() }, full), afterOutage(bundle, {})]).toEqual([
    waitOut,
    waitOut,
  ]);
  expect(afterOutage(bundle, full)).toHaveProperty('refusal');
  expect(afterError({ ...work, failures: 2 })).toBe(postpone);
});

test('regrading takes all the runs of another rubric, and no run that did not come in under its name', () =>
  withRun('submission', async ({ league, db, accept }) => {
    await accept('b'.repeat(32));
    const toOther = { rubric: 'other', run: RUN.slice(0, 12) };
    await expect(regrade(league, toOther)).rejects.toThrow('did not come in under other');
    const { digest } = (await findRubric(league, 'other')).rubric;
    const underOther = () => db.selectFrom('gradings').select('run').where('rubric', '=', digest).execute();
    await regrade(league, { ...toOther, from: 'short' });
    expect(await underOther()).toEqual([{ run: RUN }]);
    await regrade(league, { rubric: 'other', from: 'short' });
    expect(await underOther()).toHaveLength(2);
    expect([await regrade(league, { rubric: 'other' }), await regrade(league, { rubric: 'short' })]).toEqual([0, 2]);
  }));

test('the sheets of attempts that cannot be verified stay apart, keep who played, and name no held-out game', async () => {
  const loaded = loadRubric(await rubricOf({ lamps: {}, pairs: { heldOut: { alias: 'held-out-1' } } }));
  const trust = readJson(trustFile([[KEY, 'recorder', 'verifier']], [loaded.rubric.digest]));
  async function standInFor(attempt, origin = 'live') {
    const who = { id: `${attempt}`.repeat(32), entrant: { name: 'Ada', key: fingerprintOf(KEY.publicKey), attempt } };
    const plan = planAttempt(
      who,
      { agent: { name: 'bot' }, pace: 'ticks:3', origin },
      loaded.rubric,
      defaultSettings().limits,
    );
    const job = { work: { run: who.id, kind: 'attempt' }, rubric: { rubric: loaded.rubric }, trust };
    const { sheet, seal } = await standIn({ ...job, plan }, join(tempDir(), 'run'), KEY);
    expect(sheet).not.toMatch(/\bpairs\b/);
    return new Map(Object.entries({ 'sheet.json': sheet, 'sheet.seal.json': seal }));
  }
  const rows = rowsOf(reportOf([await standInFor(1), await standInFor(2), await standInFor(3, 'human')], trust));
  expect(rows.map((row) => `${row.class} ${row.attempts.length}`).sort()).toEqual(['human 1', 'provisional 2']);
});

test('a sheet that a report would refuse is never stored', () => {
  expect(() => sealed({ ...base, score: 'high' }, KEY)).toThrow('Cannot use a sheet');
});
