import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { CLOSE } from '../../src/record/league/protocol.js';
import { RemoteSession } from '../../src/record/league/session.js';
import { deferred } from '../../src/system/within.js';
import { until } from '../support/cli.js';
import {
  begin,
  connect,
  connectAgain,
  enter,
  forfeit,
  idle,
  inLeague,
  newLeague,
  rubricOf,
  serve,
  sheetOf,
  startAttempt,
} from './support.js';

const long = await rubricOf({ lamps: { limitTicks: 3600 } }, { name: 'long' });
const dir = await newLeague([await rubricOf({ lamps: {} }), long]);
const [first, beside] = await Promise.all([serve(dir), serve(dir)]);
const newcomer = async () => (await enter(dir, first.url)).link;

/** Plays three turns on a server, which `stop` stops, and the rest on the one beside it. */
async function takeOver(stop) {
  const link = await newcomer();
  const attempt = await startAttempt(link, { pace: 'ticks:10' });
  const before = await begin(link, attempt);
  let picture = await before.next();
  for (const x of [100, 200, 300]) {
    before.send({ type: 'reply', nonce: picture.nonce, actions: [`press ${x} 240`, `release ${x} 240`] });
    picture = await before.next();
  }
  const other = { ...link, url: `${beside.url}/` };
  await expect(connect(other, attempt)).rejects.toThrow('503');
  await stop(before);
  // To open it and leave is no interruption.
  (await RemoteSession.open(other, attempt, 0)).close();
  await sleep(300);
  const after = await connectAgain(other, attempt);
  after.send({ type: 'start' });
  const again = await after.next();
  expect([again.tick, again.png.equals(picture.png)]).toEqual([30, true]);
  await idle(after, again);
  const sheet = await sheetOf(other, attempt);
  expect(sheet.standing).toBe('official');
  expect(sheet.episodes[0]).toMatchObject({ interruptions: [{ tick: 30 }], activity: { inputs: 6 } });
  expect(sheet.notes.join()).toMatch(/The league stopped in mid-episode 1 time/);
}

// One kill serves all these tests. It comes once each has got as far as it wants to.
const ready = { turns: deferred(), clock: deferred(), session: deferred(), forfeit: deferred() };
const allReady = (...names) => Promise.all(names.map((name) => ready[name].promise));
const killedAt = allReady(...Object.keys(ready)).then(() => first.stop('SIGKILL').then(() => performance.now()));
const restarted = killedAt.then(() => serve(dir, { port: first.port }));
function killed(name) {
  ready[name].resolve();
  return killedAt;
}

describe.concurrent('when a league is killed', () => {
  test('another server goes on from the last picture shown', () => takeOver(() => killed('turns')));

  test('its clock stops too, and goes on from the last input that a picture acknowledged', async () => {
    const link = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'clock:60' });
    const before = await begin(link, attempt);
    const { nonce } = await before.next();
    await Promise.all([sleep(300), allReady('turns', 'session')]);
    before.send({ type: 'reply', nonce, actions: ['move 9 9'] });
    const { tick } = await before.next();
    const shownAt = performance.now();
    const lastTick = tick + 15 + Math.ceil(((await killed('clock')) - shownAt) * 0.06);
    await Promise.all([restarted, sleep(500)]);
    const after = await connectAgain(link, attempt);
    after.send({ type: 'start' });
    await after.next();
    after.send({ type: 'fail', how: 'agent-exited' });
    await idle(after);
    const [{ verdict, activity, interruptions }] = (await sheetOf(link, attempt)).episodes;
    expect([verdict, activity.inputs, interruptions.length]).toEqual(['verified', 1, 1]);
    expect(interruptions[0].tick).toBeGreaterThanOrEqual(18);
    expect(interruptions[0].tick).toBeLessThanOrEqual(lastTick);
  });

  test('in the middle of a forfeit, the next server plays it out', async () => {
    const link = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'ticks:1' });
    await allReady('turns', 'clock', 'session');
    await forfeit(link, attempt);
    const isTaken = async ({ db }) => {
      const { server, result } = await db
        .selectFrom('episodes')
        .selectAll()
        .where('attempt', '=', attempt.id)
        .executeTakeFirst();
      return server ?? result;
    };
    await until(() => inLeague(dir, isTaken), 'the idle play');
    await killed('forfeit');
    expect((await sheetOf(link, attempt)).episodes[0]).toMatchObject({ verdict: 'verified', ticks: 3600 });
  });

  test('a session comes back by itself, and holds its keys down again', async () => {
    const link = await newcomer();
    const attempt = await startAttempt(link, { pace: 'ticks:30', timing: 'episode' });
    const session = await RemoteSession.open(link, attempt, 0);
    await session.start();
    session.act(['down LEFT']);
    await session.advance();
    await killed('session');
    await session.advance();
    expect((await session.observe()).tick).toBe(60);
    while (await session.observe()) await session.advance();
    await session.finish();
    // Down, then up as the episode resumes, and down again.
    expect((await sheetOf(link, attempt)).episodes[0]).toMatchObject({ verdict: 'verified', activity: { inputs: 3 } });
  });
});

test('when a league is stopped cleanly, another server goes on from the last picture shown', async () => {
  const server = await restarted;
  await takeOver(async (player) => {
    const late = createConnection({ port: server.port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
    late.write('GET /api/attempts/latest/episodes/0 HTTP/1.1\r\nHost: a\r\n');
    await fetch(`${server.url}/healthz`);
    // A player who comes back while the server is closing does not keep it from ending.
    void player.closed.then(() => late.write('Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n'));
    const { code } = await server.stop();
    late.destroy();
    expect([code, (await player.closed).code]).toEqual([0, CLOSE.restarting]);
  });
});
