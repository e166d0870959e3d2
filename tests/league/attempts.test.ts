import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createConnection } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeAll, describe, expect, test, vi } from 'vitest';
import { setSuspended } from '../../src/league/entrants.js';
import { authorization, call } from '../../src/record/league/client.js';
import { CLOSE } from '../../src/record/league/protocol.js';
import { openSeal } from '../../src/sign/seal.js';
import { within } from '../../src/system/within.js';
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

vi.setConfig({ maxConcurrency: 20 });

const OPEN_FILES = 600;
let dir: string;
let server: Awaited<ReturnType<typeof serve>>;
const newcomer = () => enter(dir, server.url);
const statusOf = async (link, method, path) =>
  (await fetch(server.url + path, { method, headers: { authorization: authorization(link, method, path) } })).status;
const runOf = ({ id }) =>
  inLeague(dir, async ({ db }) => {
    const { plan } = await db.selectFrom('attempts').select('plan').where('id', '=', id).executeTakeFirst();
    return JSON.parse(plan).run;
  });

beforeAll(async () => {
  const short = await rubricOf({ lamps: {}, pairs: {} });
  const long = await rubricOf({ lamps: { limitTicks: 3600 } }, { name: 'long' });
  const hidden = await rubricOf({ lamps: {}, pairs: { heldOut: { alias: 'game-1' } } }, { name: 'hidden' });
  dir = await newLeague([short, long, hidden], { limits: { attemptsPerDay: 2, openEpisodes: 1, silentSeconds: 2 } });
  server = await serve(dir, { within: ['sh', '-c', `ulimit -n ${OPEN_FILES} && exec "$@"`, 'sh'] });
});

describe.concurrent('an attempt', () => {
  test('starts once however it is asked for, on seeds of its own, with a receipt', async () => {
    const { link } = await newcomer();
    const tokens = [1, 1, 2, 3].map((n) => `${n}`.repeat(32));
    const asked = await Promise.allSettled(tokens.map((token) => startAttempt(link, { token })));
    const started = asked.flatMap(({ value }) => value ?? []);
    expect(new Set(started.map(({ id }) => id)).size).toBe(1);
    for (const { reason } of asked.filter(({ reason }) => reason)) expect(reason.message).toMatch(/1 is still open/);
    const { predicate } = openSeal(started[0].receipt, ['receipt'], 'receipt');
    expect(predicate).toMatchObject({ signer: link.league, receipt: { id: started[0].id, number: 1 } });

    await forfeit(link, started[0]);
    await sheetOf(link, started[0]);
    const second = await startAttempt(link);
    const seeds = [await runOf(started[0]), await runOf(second)].flatMap(({ cells }) => cells.map(({ seed }) => seed));
    expect(new Set(seeds).size).toBe(4);
    await forfeit(link, second);
    await sheetOf(link, second);
    await expect(startAttempt(link)).rejects.toThrow('may start 2 attempts in 24 hours');
  });

  test.for(['ticks:30', 'clock:60'])(
    'that is forfeited at %s is official, and its rest is played idle',
    async (pace) => {
      const { link } = await newcomer();
      const attempt = await startAttempt(link, { pace });
      const player = await begin(link, attempt);
      await player.next();
      await forfeit(link, attempt);
      const sheet = await sheetOf(link, attempt);
      expect(sheet).toMatchObject({ standing: 'official', score: 0, entrant: { attempt: 1 } });
      expect(sheet.episodes[1]).toMatchObject({ verdict: 'verified', ticks: 120, activity: { inputs: 0 } });
      expect(sheet.episodes[1].ended.cause).toMatch(/forfeited/);
    },
  );

  test('that is forfeited cannot be taken over while the league plays it out', async () => {
    const { link } = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'clock:60', timing: 'episode' });
    await forfeit(link, attempt);
    expect((await connect(link, attempt)).ready).toMatchObject({
      type: 'closed',
      reason: 'The attempt was forfeited.',
    });
  });

  test("is nobody else's to read, play or forfeit", async () => {
    const [{ link }, other] = [await newcomer(), await newcomer()];
    const attempt = await startAttempt(link);
    const own = `/api/attempts/${attempt.id}`;
    for (const path of ['', '/sheet', '/run.zip']) expect(await statusOf(other.link, 'GET', own + path)).toBe(404);
    expect(await statusOf(other.link, 'POST', `${own}/forfeit`)).toBe(404);
    await expect(connect(other.link, attempt)).rejects.toThrow('404');
    expect(await statusOf(link, 'GET', `${own}/run.zip`)).toBe(409);
    expect((await call(link, 'GET', own)).state).toBe('open');
  });

  test('has no seed and no held-out game in any answer or log, and gives only its public sheet', async () => {
    const { link } = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'hidden' });
    const heard = [attempt, await (await fetch(`${server.url}/api/league`)).json()];
    for (const place of [0, 1]) {
      const player = await begin(link, attempt, place);
      player.send({ type: 'reply', nonce: (await player.next()).nonce, actions: ['no action'] });
      expect((await idle(player)).ended.how).toBe('protocol-error');
      heard.push(...player.heard, await call(link, 'GET', `/api/attempts/${attempt.id}`));
    }
    const sheet = JSON.stringify(await sheetOf(link, attempt));
    const { cells, draw } = await runOf(attempt);
    const said = JSON.stringify(heard) + Buffer.from(JSON.parse(attempt.receipt).payload, 'base64') + server.out.stderr;
    expect(said).toContain('game-1');
    for (const secret of [draw, ...cells.map(({ seed }) => seed), '"pairs', 'pairs-'])
      expect(said).not.toContain(secret);
    for (const secret of [draw, 'pairs']) expect(sheet).not.toContain(secret);
    expect(await statusOf(link, 'GET', `/api/attempts/${attempt.id}/run.zip`)).toBe(403);
  });
});

describe.concurrent('an episode', () => {
  test('keeps its clock and its question while its player is away, and a newer connection replaces an older', async () => {
    const { link } = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'clock:60' });
    const first = await begin(link, attempt);
    const before = await first.next();
    first.socket.terminate();
    await sleep(500);
    const second = await begin(link, attempt);
    const after = await second.next();
    expect(after.nonce).toBe(before.nonce);
    expect(after.tick - before.tick).toBeGreaterThanOrEqual(30);

    const third = await begin(link, attempt);
    expect((await second.closed).code).toBe(CLOSE.replaced);
    const reply = { type: 'reply', nonce: (await third.next()).nonce, actions: ['move 1 1'] };
    for (const message of [reply, reply]) third.send(message);
    await third.next();
    third.send({ type: 'fail', how: 'agent-exited' });
    await idle(third);
    const { episodes, latency } = await sheetOf(link, attempt);
    expect(episodes[0]).toMatchObject({ verdict: 'verified', activity: { inputs: 1 } });
    expect(episodes[0].interruptions).toBeUndefined();
    expect(latency?.max ?? episodes[0].wallSeconds * 1000).toBeGreaterThan(500);
  });

  test('is played once, one at a time, and is as it was if it is opened and never started', async () => {
    const { link } = await newcomer();
    const attempt = await startAttempt(link);
    const silent = await connect(link, attempt);
    await expect(connect(link, attempt, 1)).rejects.toThrow('429');
    expect((await silent.closed).code).toBe(CLOSE.silent);
    expect(silent.heard.map(({ type }) => type)).toEqual(['ready']);
    const again = await connectAgain(link, attempt);
    again.send({ type: 'start' });
    const result = await idle(again);
    expect((await connect(link, attempt)).ready).toEqual({ type: 'result', result });
    await idle(await begin(link, attempt, 1));
    expect((await sheetOf(link, attempt)).episodes.map(({ interruptions }) => interruptions)).toEqual([
      undefined,
      undefined,
    ]);
  });

  test('hangs up on a client that breaks a rule or a limit, and neither stops nor starts again for that', async () => {
    const { link, name } = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'clock:60' });
    const reply = { type: 'reply', nonce: '', actions: [] };
    const abuses = [
      [CLOSE.refused, (player) => player.socket.send('{')],
      [CLOSE.refused, (player) => player.send({ type: 'advance' })],
      [CLOSE.refused, (player) => player.send({ type: 'fail', how: 'agent-never-started' })],
      [CLOSE.refused, (player) => player.send({ type: 'requests', lines: '[]\n' })],
      [1009, (player) => player.send({ ...reply, nonce: 'n'.repeat(70_000) })],
      [CLOSE.refused, () => inLeague(dir, (league) => setSuspended(league, name, true))],
    ];
    const hostings = new Set();
    const closings = [];
    for (const [, abuse] of abuses) {
      const player = await begin(link, attempt);
      await player.next();
      hostings.add(player.ready.hosting);
      await abuse(player);
      await until(() => player.socket.readyState !== player.socket.OPEN, `the refusal of ${abuse}`);
      closings.push(player.closed);
    }
    expect((await Promise.all(closings)).map(({ code }) => code)).toEqual(abuses.map(([code]) => code));
    expect(hostings.size).toBe(1);
  });

  test('gives a client that has sent too much no fresh allowance for connecting again', async () => {
    const { link } = await newcomer();
    const attempt = await startAttempt(link, { rubric: 'long', pace: 'clock:60' });
    const flood = JSON.stringify({ type: 'reply', nonce: 'n'.repeat(60_000), actions: [] });
    const again = () => connect(link, attempt).catch((error) => error.message);
    // The allowance is renewed every two seconds, which may fall just after a flood.
    const player = await until(async () => {
      const flooder = await begin(link, attempt);
      await flooder.next();
      for (let sent = 0; sent < 30; sent++) flooder.socket.send(flood);
      // It connects again as soon as it is refused, and does not wait for the goodbye.
      await until(() => flooder.socket.readyState !== flooder.socket.OPEN, 'the refusal');
      return /429/.test(await again()) && flooder;
    }, 'a connection to be refused');
    expect((await player.closed).code).toBe(CLOSE.refused);
    expect((await until(async () => (await again()).ready, 'a new allowance')).hosting).toBe(player.ready.hosting);
  });
});

describe.concurrent('a request', () => {
  test.for([
    ['says nothing', () => ''],
    ['never ends its head', () => 'GET /healthz HTTP/1.1\r\nHost: a\r\n'],
    ['never ends its body', (auth) => `${auth}Content-Length: 100\r\n\r\n{`],
    ['announces too long a body', (auth) => `${auth}Content-Length: 100000000\r\n\r\n{`],
  ])('that %s is hung up on', async ([, text]) => {
    const { link } = await newcomer();
    const signature = authorization(link, 'POST', '/api/attempts', `sha256:${randomBytes(32).toString('hex')}`);
    const head = `POST /api/attempts HTTP/1.1\r\nHost: a\r\nAuthorization: ${signature}\r\nContent-Type: application/json\r\n`;
    const socket = createConnection(server.port, '127.0.0.1').on('error', () => {});
    socket.resume().write(text(head));
    await within(15_000, new Promise((resolve) => socket.on('close', resolve)));
    expect(socket.closed).toBe(true);
  });

  test('whose body is not the signed one starts nothing', async () => {
    const { link } = await newcomer();
    const body = JSON.stringify({ token: '1'.repeat(32), agent: { name: 'bot' }, pace: 'ticks:1' });
    const headers = { authorization: authorization(link, 'POST', '/api/attempts'), 'content-type': 'application/json' };
    expect((await fetch(`${server.url}/api/attempts`, { method: 'POST', headers, body })).status).toBe(401);
    expect(await statusOf(link, 'GET', '/api/attempts/latest')).toBe(404);
  });
});

test('more connections than a server may have files open stop no clock', async () => {
  const { link } = await newcomer();
  const player = await begin(link, await startAttempt(link));
  const picture = await player.next();
  const crowd = Array.from({ length: OPEN_FILES }, () =>
    createConnection(server.port, '127.0.0.1').on('error', () => {}),
  );
  try {
    await Promise.race(crowd.map((socket) => once(socket.resume(), 'close').catch(() => {})));
    expect(await idle(player, picture)).toMatchObject({ ticks: 120 });
  } finally {
    for (const socket of crowd) socket.destroy();
  }
});
