import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { call } from '../../src/record/league/client.js';
import { CLOSE } from '../../src/record/league/protocol.js';
import { RemoteSession } from '../../src/record/league/session.js';
import { connect, enter, idle, newLeague, rubricOf, serve, sheetOf, startAttempt } from './support.js';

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
    await expect(connect(other, attempt)).rejects.toThrow('503');

    const { code } = await one.stop(signal);
    if (signal === 'SIGTERM') expect([code, (await first.closed).code]).toEqual([0, CLOSE.restarting]);
    (await RemoteSession.open(other, attempt, 0)).close();
    await sleep(1000);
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

test('an attempt that is abandoned is forfeited, and so is an episode that is', async () => {
  const dir = await newLeague([await rubricOf({ lamps: {}, pairs: {} })], {
    limits: { abandonSeconds: 3, answerSeconds: 1 },
  });
  const { link } = await enter(dir, (await serve(dir)).url);
  const attempt = await startAttempt(link);
  const player = await connect(link, attempt);
  player.send({ type: 'start' });
  await player.next();
  player.socket.terminate();
  const sheet = await sheetOf(link, attempt);
  expect([sheet.standing, sheet.score, sheet.episodes[0].ended.how]).toEqual(['official', 0, 'idle-timeout']);
  expect((await call(link, 'GET', '/api/attempts/latest')).isForfeited).toBe(true);
});
