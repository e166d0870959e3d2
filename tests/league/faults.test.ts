// An attempt's time: nobody keeps a bad attempt out of their mean, and nobody loses one by the league's fault.
import { readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { openDatabase } from '../../src/league/database/open.js';
import { countTime } from '../../src/league/play/deadlines.js';
import { collect } from '../../src/record/league/attempt.js';
import { call } from '../../src/record/league/client.js';
import { CLOSE } from '../../src/record/league/protocol.js';
import { tempDir, until } from '../support/cli.js';
import { begin, enter, idle, inLeague, newLeague, rubricOf, serve, sheetOf, startAttempt } from './support.js';

const rubric = await rubricOf({ lamps: {}, pairs: {} });
const viewOf = (link, { id }) => call(link, 'GET', `/api/attempts/${id}`);
const rowOf = (dir, { id }) =>
  inLeague(dir, ({ db }) => db.selectFrom('attempts').selectAll().where('id', '=', id).executeTakeFirst());
const becomes = (link, attempt, field, value = true) =>
  until(() => sleep(100).then(async () => (await viewOf(link, attempt))[field] === value), `${field} to be ${value}`);
const setTime = (dir, { id }, time) =>
  inLeague(dir, ({ db }) => db.updateTable('attempts').set(time).where('id', '=', id).execute());

/** A bug in every game: an update throws once Q has been pressed. */
function buggyGames() {
  const file = join(tempDir(), 'bug.cjs');
  const bug = "if (this.has('Q')) throw new TypeError('The game has a bug.');";
  writeFileSync(
    file,
    `const { clear } = Set.prototype; Set.prototype.clear = function () { ${bug} clear.call(this); };`,
  );
  return { NODE_OPTIONS: `--require ${file}` };
}

async function league(limits, env = {}) {
  const dir = await newLeague([rubric], { limits: { requestsPerMinute: 10_000, ...limits } });
  const { url } = await serve(dir, { env });
  return { dir, newcomer: async () => (await enter(dir, url)).link };
}
const [usual, broken] = await Promise.all([
  league({ abandonSeconds: 8, answerSeconds: 5 }, buggyGames()),
  league({ abandonSeconds: 8 }),
]);

describe.concurrent('an attempt', () => {
  test('has one allowance for standing idle, which no episode renews', async () => {
    const { dir, newcomer } = usual;
    const link = await newcomer();
    const attempt = await startAttempt(link);
    const before = await until(async () => {
      const { idleLeftMs } = await sleep(300).then(() => rowOf(dir, attempt));
      return idleLeftMs < 7000 && idleLeftMs;
    }, 'idle time to be counted');
    await idle(await begin(link, attempt));
    expect((await rowOf(dir, attempt)).idleLeftMs).toBeLessThanOrEqual(before);
    const { standing, episodes } = await sheetOf(link, attempt);
    expect([standing, episodes[1].ended.cause]).toEqual(['official', expect.stringContaining('forfeited')]);
  });

  test('that is kept in play stands idle for no time, and still ends when its time is up', async () => {
    const { dir, newcomer } = usual;
    const link = await newcomer();
    const attempt = await startAttempt(link, { pace: 'ticks:1' });
    const player = await begin(link, attempt);
    let message = await player.next();
    await setTime(dir, attempt, { leftMs: 3000, idleLeftMs: 2000 });
    for (; message.type === 'picture'; message = await player.next()) {
      player.send({ type: 'reply', nonce: await sleep(200, message.nonce), actions: [] });
    }
    expect(message).toMatchObject({ type: 'over', ended: { cause: 'The attempt was forfeited.' } });
    const { leftMs, idleLeftMs } = await rowOf(dir, attempt);
    expect([leftMs <= 0, idleLeftMs > 0]).toEqual([true, true]);
  });

  test('is forfeited when its episode is left to time out', async () => {
    const link = await usual.newcomer();
    const attempt = await startAttempt(link);
    const player = await begin(link, attempt);
    await player.next();
    await setTime(usual.dir, attempt, { idleLeftMs: 2000 });
    player.socket.terminate();
    const sheet = await sheetOf(link, attempt);
    expect([sheet.standing, sheet.score, sheet.episodes[0].ended.how]).toEqual(['official', 0, 'idle-timeout']);
  });

  test.for(['ticks:30', 'clock:60'])(
    'whose player crashes its game at %s earns no time, and still counts',
    async (pace) => {
      const { dir, newcomer } = usual;
      const link = await newcomer();
      const attempt = await startAttempt(link, { pace });
      const result = await until(async () => {
        const player = await begin(link, attempt).catch(() => null);
        if (player?.ready.type !== 'ready') return player?.ready.result;
        player.send({ type: 'reply', nonce: (await player.next()).nonce, actions: ['down Q'] });
        expect((await player.closed).code).toBe(CLOSE.restarting);
      }, 'the episode to be set aside');
      expect(result.ended.cause).toMatch(/kept crashing/);
      expect((await rowOf(dir, attempt)).idleLeftMs).toBeLessThanOrEqual(8000);
      await call(link, 'POST', `/api/attempts/${attempt.id}/forfeit`);
      const { standing, episodes } = await sheetOf(link, attempt);
      expect([standing, episodes[0].verdict, episodes[0].activity.inputs]).toEqual(['official', 'verified', 0]);
      expect(readdirSync(join(dir, 'store/attempts/set-aside'))).toContain(`${attempt.id}-0.zip`);
    },
  );

  test('that the league cannot host waits for it, holds up no other, and counts in the end', async () => {
    const { dir, newcomer } = broken;
    const link = await newcomer();
    const store = join(dir, 'store');
    const first = await startAttempt(link);
    renameSync(store, `${store}.away`);
    writeFileSync(store, '');
    expect((await (await begin(link, first)).closed).code).toBe(CLOSE.restarting);
    await becomes(link, first, 'isPostponed');
    await expect(collect({ link, attempt: first }, tempDir())).rejects.toThrow('has postponed it');
    await setTime(dir, first, { leftMs: 1, idleLeftMs: 1 });

    const second = await startAttempt(link);
    await expect(startAttempt(link)).rejects.toThrow('Your attempt 2 is still open');
    await call(link, 'POST', `/api/attempts/${second.id}/forfeit`);
    await becomes(link, second, 'isPostponed');
    await sleep(1500);
    expect(await viewOf(link, first)).toMatchObject({ state: 'open', isPostponed: true });

    rmSync(store);
    renameSync(`${store}.away`, store);
    await becomes(link, first, 'isPostponed', false);
    expect((await viewOf(link, { id: 'latest' })).id).toBe(first.id);
    for (const place of [0, 1]) await idle(await begin(link, first, place));
    for (const attempt of [first, second]) expect((await sheetOf(link, attempt)).standing).toBe('official');
    expect((await viewOf(link, first)).isForfeited).toBe(false);
  });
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
