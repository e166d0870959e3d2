import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { call } from '../../src/record/league/client.js';
import { CLOSE } from '../../src/record/league/protocol.js';
import { RemoteSession } from '../../src/record/league/session.js';
import { until } from '../support/cli.js';
import { begin, connect, enter, idle, inLeague, newLeague, rubricOf, serve, sheetOf, startAttempt } from './support.js';

const rubric = await rubricOf({ lamps: {} });

describe.concurrent('when a league stops', () => {
  test.for(['SIGKILL', 'SIGTERM'])('by %s, another server goes on from the last picture shown', async (signal) => {
    const dir = await newLeague([rubric]);
    const [one, two] = await Promise.all([serve(dir), serve(dir)]);
    const { link } = await enter(dir, one.url);
    const attempt = await startAttempt(link, { pace: 'ticks:10' });
    const first = await connect(link, attempt);
    first.send({ type: 'start' });
    let picture = await first.next();
    for (const x of [100, 200, 300]) {
      first.send({ type: 'reply', nonce: picture.nonce, actions: [`press ${x} 240`, `release ${x} 240`] });
      picture = await first.next();
    }
    const other = { ...link, url: `${two.url}/` };
    const late = createConnection({ port: one.port, host: '127.0.0.1', allowHalfOpen: true }).on('error', () => {});
    late.write('GET /api/attempts/latest/episodes/0 HTTP/1.1\r\nHost: a\r\n');
    await expect(connect(other, attempt)).rejects.toThrow('503');

    // A player who comes back while the server is closing does not keep it from ending.
    void first.closed.then(() => late.write('Connection: Upgrade\r\nUpgrade: websocket\r\n\r\n'));
    const { code } = await one.stop(signal);
    late.destroy();
    if (signal === 'SIGTERM') expect([code, (await first.closed).code]).toEqual([0, CLOSE.restarting]);
    (await RemoteSession.open(other, attempt, 0)).close();
    await sleep(300);
    const second = await connect(other, attempt);
    second.send({ type: 'start' });
    const again = await second.next();
    expect([again.tick, again.png.equals(picture.png)]).toEqual([30, true]);
    await idle(second, again);
    const sheet = await sheetOf(other, attempt);
    expect(sheet.standing).toBe('official');
    expect(sheet.episodes[0]).toMatchObject({ interruptions: [{ tick: 30 }], activity: { inputs: 6 } });
    expect(sheet.notes.join()).toMatch(/The league stopped in mid-episode 1 time/);
  });

  test('its clock stops too, and goes on from the last input that a picture acknowledged', async () => {
    const dir = await newLeague([await rubricOf({ lamps: { limitTicks: 10_800 } })]);
    const server = await serve(dir);
    const { link } = await enter(dir, server.url);
    const attempt = await startAttempt(link, { pace: 'clock:60' });
    const first = await begin(link, attempt);
    first.send({ type: 'reply', nonce: await sleep(300, (await first.next()).nonce), actions: ['move 9 9'] });
    const { tick } = await first.next();
    const shownAt = performance.now();
    const killed = server.stop('SIGKILL');
    const lastTick = tick + 15 + Math.ceil((performance.now() - shownAt) * 0.06);
    await killed;
    await serve(dir, { port: server.port });
    const second = await begin(link, attempt);
    await second.next();
    second.send({ type: 'fail', how: 'agent-exited' });
    await idle(second);
    const [{ verdict, activity, interruptions }] = (await sheetOf(link, attempt)).episodes;
    expect([verdict, activity.inputs, interruptions.length]).toEqual(['verified', 1, 1]);
    expect(interruptions[0].tick).toBeGreaterThanOrEqual(18);
    expect(interruptions[0].tick).toBeLessThanOrEqual(lastTick);
  });

  test('in the middle of a forfeit, the next server plays it out', async () => {
    const dir = await newLeague([await rubricOf({ lamps: { limitTicks: 10_800 } })]);
    const server = await serve(dir);
    const { link } = await enter(dir, server.url);
    const attempt = await startAttempt(link, { pace: 'ticks:1' });
    await call(link, 'POST', `/api/attempts/${attempt.id}/forfeit`);
    const hosted = (db) => db.selectFrom('episodes').select('place').where('server', 'is not', null);
    await inLeague(dir, ({ db }) => until(() => hosted(db).executeTakeFirst(), 'the idle play'));
    await sleep(300);
    await server.stop('SIGKILL');
    await serve(dir, { port: server.port });
    expect((await sheetOf(link, attempt)).episodes[0]).toMatchObject({ verdict: 'verified', ticks: 10_800 });
  });

  test('a session comes back by itself, and holds its keys down again', async () => {
    const dir = await newLeague([rubric]);
    const server = await serve(dir);
    const { link } = await enter(dir, server.url);
    const attempt = await startAttempt(link, { pace: 'ticks:30', timing: 'episode' });
    const session = await RemoteSession.open(link, attempt, 0);
    await session.start();
    session.act(['down LEFT']);
    await session.advance();
    await server.stop('SIGKILL');
    await Promise.all([serve(dir, { port: server.port }), session.advance()]);
    expect((await session.observe()).tick).toBe(60);
    while (await session.observe()) await session.advance();
    await session.finish();
    // Down, then up as the episode resumes, and down again.
    expect((await sheetOf(link, attempt)).episodes[0]).toMatchObject({ verdict: 'verified', activity: { inputs: 3 } });
  });
});
