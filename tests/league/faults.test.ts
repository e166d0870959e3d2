// An attempt's time: nobody keeps a bad attempt out of their mean, and nobody loses one by the league's fault.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { backUp } from '../../src/league/backup/back-up.js';
import { openDatabase } from '../../src/league/database/open.js';
import { countTime } from '../../src/league/play/deadlines.js';
import { collect } from '../../src/record/league/attempt.js';
import { CLOSE } from '../../src/record/league/protocol.js';
import { rowsOf } from '../report/support.js';
import { tempDir, until } from '../support/cli.js';
import {
  becomes,
  begin,
  connectAgain,
  enter,
  forfeit,
  hastyTimers,
  idle,
  inLeague,
  newLeague,
  rubricOf,
  serve,
  sheetOf,
  startAttempt,
  viewOf,
} from './support.js';

const rubric = await rubricOf({ lamps: {}, pairs: {} });
const rowOf = ({ id }) =>
  inLeague(dir, ({ db }) => db.selectFrom('attempts').selectAll().where('id', '=', id).executeTakeFirst());
const setTime = ({ id }, time) =>
  inLeague(dir, ({ db }) => db.updateTable('attempts').set(time).where('id', '=', id).execute());

/** A bug in every game: an update throws once Q has been pressed. */
const BUG = `const { clear } = Set.prototype;
  Set.prototype.clear = function () { if (this.has('Q')) throw new TypeError('The game has a bug.'); clear.call(this); };`;
const { env, hasten } = hastyTimers(BUG);
hasten({ 60000: 250 });
// Time is counted in tenths of the shorter limit.
const dir = await newLeague([rubric], { limits: { requestsPerMinute: 10_000, abandonSeconds: 4 } });
const { url } = await serve(dir, { env });
const newcomer = async () => (await enter(dir, url)).link;
const LONG_MS = 600_000;

/** An attempt that may stand idle for as long as a test takes. */
async function patientAttempt(link, asked = {}) {
  const attempt = await startAttempt(link, asked);
  await setTime(attempt, { idleLeftMs: LONG_MS, movedAt: Date.now() });
  return attempt;
}

describe.concurrent('an attempt', () => {
  test('has one allowance for standing idle, which no episode renews', async () => {
    const link = await newcomer();
    const attempt = await patientAttempt(link);
    const before = await until(async () => {
      const { idleLeftMs } = await rowOf(attempt);
      return idleLeftMs < LONG_MS && idleLeftMs;
    }, 'idle time to be counted');
    await idle(await begin(link, attempt));
    const { idleLeftMs } = await rowOf(attempt);
    expect([idleLeftMs <= before, idleLeftMs > LONG_MS / 2]).toEqual([true, true]);
    await setTime(attempt, { idleLeftMs: 1, movedAt: Date.now() });
    const { standing, episodes } = await sheetOf(link, attempt);
    expect([standing, episodes[1].ended.cause]).toEqual(['official', expect.stringContaining('forfeited')]);
  });

  test('that is kept in play stands idle for no time, and still ends when its time is up', async () => {
    const link = await newcomer();
    const attempt = await patientAttempt(link, { pace: 'ticks:1' });
    const player = await begin(link, attempt);
    let message = await player.next();
    await setTime(attempt, { leftMs: 1000, idleLeftMs: 1, movedAt: Date.now() });
    for (; message.type === 'picture'; message = await player.next()) {
      player.send({ type: 'reply', nonce: await sleep(200, message.nonce), actions: [] });
    }
    player.send({ type: 'finish' });
    expect(message).toMatchObject({ type: 'over', ended: { cause: 'The attempt was forfeited.' } });
    const { leftMs, idleLeftMs } = await rowOf(attempt);
    expect([leftMs <= 0, idleLeftMs]).toEqual([true, 1]);
  });

  test('is forfeited when its episode is left to time out', async () => {
    const link = await newcomer();
    const attempt = await patientAttempt(link);
    const { plan } = await rowOf(attempt);
    await setTime(attempt, { plan: plan.replace('"idleSeconds":600', '"idleSeconds":1') });
    const player = await begin(link, attempt);
    await player.next();
    await setTime(attempt, { idleLeftMs: 1, movedAt: Date.now() });
    player.socket.terminate();
    const sheet = await sheetOf(link, attempt);
    expect([sheet.standing, sheet.score, sheet.episodes[0].ended.how]).toEqual(['official', 0, 'idle-timeout']);
  });

  test.for(['ticks:30', 'clock:60'])(
    'whose player crashes its game at %s earns no time, and still counts',
    async (pace) => {
      const link = await newcomer();
      const attempt = await patientAttempt(link, { pace });
      const result = await until(async () => {
        const player = await begin(link, attempt).catch(() => null);
        if (player?.ready.type !== 'ready') return player?.ready.result;
        player.send({ type: 'reply', nonce: (await player.next()).nonce, actions: ['down Q'] });
        expect((await player.closed).code).toBe(CLOSE.restarting);
      }, 'the episode to be set aside');
      expect(result.ended.cause).toMatch(/kept crashing/);
      expect((await rowOf(attempt)).idleLeftMs).toBeLessThanOrEqual(LONG_MS);
      await forfeit(link, attempt);
      const { standing, episodes } = await sheetOf(link, attempt);
      expect([standing, episodes[0].verdict, episodes[0].activity.inputs]).toEqual(['official', 'verified', 0]);
      expect(readdirSync(join(dir, 'store/attempts/set-aside'))).toContain(`${attempt.id}-0.zip`);
    },
  );
});

test('an attempt that the league cannot host waits for it, holds up no other, and counts once it is overdue', async () => {
  const [link, cheat] = [await newcomer(), await newcomer()];
  const store = join(dir, 'store');
  const [first, bad] = [await patientAttempt(link), await patientAttempt(cheat, { agent: { name: 'cheat' } })];
  await idle(await begin(cheat, bad));
  renameSync(store, `${store}.away`);
  writeFileSync(store, '');
  for (const [each, attempt, place] of [
    [link, first, 0],
    [cheat, bad, 1],
  ]) {
    expect((await (await begin(each, attempt, place)).closed).code).toBe(CLOSE.restarting);
    await becomes(each, attempt, 'isPostponed');
  }
  await expect(collect({ link, attempt: first }, tempDir())).rejects.toThrow('has postponed it');
  const startedAt = Date.now() - 26 * 3600_000;
  await setTime(first, { leftMs: 1, idleLeftMs: 1, startedAt, movedAt: Date.now() });
  await setTime(bad, { startedAt });

  const second = await startAttempt(link);
  await expect(startAttempt(link)).rejects.toThrow('Your attempt 2 is still open');
  await forfeit(link, second);
  await becomes(link, second, 'isPostponed');
  await until(async () => (await rowOf(first)).leftMs === null, 'its time to be given afresh');

  // Its entrant has seen a score. Of the first nothing was shown.
  const runOf = async ({ id }) => (await fetch(`${url}/api/runs/${id}`)).text();
  const scoresOf = async (name) => {
    const rows = rowsOf(await (await fetch(`${url}/report.json`)).json());
    return rows.find(({ agent }) => agent === name)?.attempts.map(({ score }) => score);
  };
  expect(await until(() => sleep(50).then(() => scoresOf('cheat')), 'a row')).toEqual([null]);
  const shown = await runOf(bad);
  expect([shown, await runOf(first)]).toEqual([
    expect.stringMatching(/is overdue.* counts as 0/),
    expect.stringContaining('not-found'),
  ]);
  const { draw, cells } = JSON.parse((await rowOf(bad)).plan).run;
  for (const secret of [draw, ...cells.map(({ seed }) => seed)]) expect(shown).not.toContain(secret);
  for (const [each, attempt] of [
    [link, first],
    [cheat, bad],
  ])
    expect(await viewOf(each, attempt)).toMatchObject({ state: 'open', isPostponed: true });

  rmSync(store);
  renameSync(`${store}.away`, store);
  await inLeague(dir, (league) => backUp(league, join(tempDir(), 'backup')));
  await becomes(link, first, 'isPostponed', false);
  expect((await viewOf(link, { id: 'latest' })).id).toBe(first.id);
  await forfeit(cheat, bad);
  for (const place of [0, 1]) {
    const player = await connectAgain(link, first, place);
    player.send({ type: 'start' });
    await idle(player);
  }
  for (const attempt of [first, second]) expect((await sheetOf(link, attempt)).standing).toBe('official');
  expect((await viewOf(link, first)).isForfeited).toBe(false);
  expect([(await sheetOf(cheat, bad)).score, await scoresOf('cheat')]).toEqual([0, [0]]);
});

test("an older database's attempt gets a whole day, and a league's absence takes none of it", async () => {
  const file = join(tempDir(), 'league.db');
  const old = await openDatabase(file, '002-z');
  const rows = {
    entrants: { id: 'e', publicKey: '', name: '', role: 'entrant', admittedAt: 0 },
    rubrics: { digest: 'r', name: '', source: '', addedAt: 0 },
    attempts: { id: 'a', entrant: 'e', number: 1, rubric: 'r', plan: '', receipt: '', startedAt: 0, movedAt: 0 },
    episodes: { attempt: 'a', place: 0, logged: 0 },
  };
  for (const [table, row] of Object.entries(rows)) await old.insertInto(table).values(row).execute();
  await old.destroy();

  const db = await openDatabase(file);
  const read = (table) => db.selectFrom(table).selectAll().executeTakeFirst();
  const settings = { limits: { attemptSeconds: 86_400, abandonSeconds: 21_600 } };
  async function after(passedMs, left = {}) {
    const time = { movedAt: Date.now() - passedMs, ...left };
    await db.updateTable('attempts').set(time).execute();
    await countTime({ db, settings }, { ...(await read('attempts')), isInPlay: false, isPostponed: false });
    const { leftMs, idleLeftMs, forfeitedAt } = await read('attempts');
    return [leftMs, idleLeftMs, forfeitedAt !== null];
  }
  expect(await read('episodes')).toMatchObject({ failedAt: null, retryAt: null, crashes: 0 });
  expect(await after(50_000)).toEqual([86_394_000, 86_394_000, false]);
  expect(await after(7 * 3600_000, { idleLeftMs: 1 })).toEqual([null, null, false]);
  expect(await after(6000, { idleLeftMs: 1 })).toEqual([86_394_000, -5999, true]);
  await db.destroy();
});
