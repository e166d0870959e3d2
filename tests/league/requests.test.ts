import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { json as readJson } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test, vi } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { authorization, call } from '../../src/record/league/client.js';
import { keyFromSeed } from '../../src/sign/keys.js';
import { fingerprintOf } from '../../src/sign/public-key.js';
import { tickproof } from '../support/cli.js';
import { enter, inLeague, newLeague, serve } from './support.js';

vi.setConfig({ maxConcurrency: 20 });

const dir = await newLeague(['arcade'], {
  limits: {
    requestsPerMinute: 8,
    addressRequestsPerMinute: 3,
    silentSeconds: 2,
    submissionsPerDay: 1,
    bundleBytes: 2 ** 52,
  },
});
const [{ url: one }, { url: two }] = await Promise.all([serve(dir), serve(dir)]);

describe.concurrent('a signed request', () => {
  async function me(url, header) {
    const response = await fetch(`${url}/api/me`, { headers: { authorization: header } });
    return { status: response.status, ...(await response.json()) };
  }
  const sign = (link) => authorization(link, 'GET', '/api/me');

  test('is taken once, by whichever server gets it first', async () => {
    const { link, name } = await enter(dir, one);
    const header = sign(link);
    const answers = await Promise.all([one, two, one, two].map((url) => me(url, header)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 401, 401, 401]);
    expect(await call(link, 'GET', '/api/me')).toMatchObject({ name, role: 'entrant' });
  });

  test('holds only for its league, method, path, body and time, and an admitted key', async () => {
    const { link } = await enter(dir, one);
    const stranger = keyFromSeed(randomBytes(32));
    const wrong = [
      '',
      sign({ ...link, league: stranger.publicKey }),
      authorization(link, 'POST', '/api/me'),
      authorization(link, 'GET', '/api/league'),
      authorization(link, 'GET', '/api/me', digestOf('a body')),
      sign({ ...link, aheadMs: -200_000 }),
      sign({ ...link, aheadMs: 200_000 }),
    ];
    for (const header of wrong) expect(await me(one, header)).toMatchObject({ status: 401, code: 'unsigned' });
    expect(await me(one, sign({ ...link, key: stranger }))).toMatchObject({ status: 403 });
  });

  test("counts towards its key's rate on every server, and nobody else's", async () => {
    const [busy, other] = [await enter(dir, one), await enter(dir, one)];
    const statuses = [];
    for (let each = 0; each < 10; each++) statuses.push((await me(each % 2 ? one : two, sign(busy.link))).status);
    expect(statuses).toEqual([...Array(8).fill(200), 429, 429]);
    expect((await me(one, sign(other.link))).status).toBe(200);
  });

  test('is counted however many come together, and a flood of them is not all remembered', async () => {
    const { link, key } = await enter(dir, one);
    const answers = await Promise.all(Array.from({ length: 50 }, () => me(one, sign(link))));
    expect(answers.filter(({ status }) => status === 200)).toHaveLength(8);
    const nonces = ({ db }) => db.selectFrom('nonces').selectAll().where('entrant', '=', fingerprintOf(key.publicKey));
    expect(await inLeague(dir, (league) => nonces(league).execute())).toHaveLength(32);
  });

  test('is refused where it was signed for a server that claimed the key of this league', async () => {
    const { link } = await enter(dir, one);
    const passedOn = await me(one, sign({ ...link, url: 'https://league.example/' }));
    expect(passedOn).toMatchObject({ code: 'unsigned', hint: expect.stringContaining('"url"') });
  });

  test('is refused while its key is suspended', async () => {
    const { link, name } = await enter(dir, one);
    expect((await tickproof(['league', 'suspend', dir, name])).code).toBe(0);
    await expect(call(link, 'GET', '/api/me')).rejects.toThrow(`${name} is suspended`);
    await tickproof(['league', 'reinstate', dir, name]);
    expect((await me(two, sign(link))).status).toBe(200);
  });
});

describe.concurrent('what is asked with no key', () => {
  async function statuses(url, headers, path = 'api/league') {
    const all = [];
    for (const each of headers) all.push((await fetch(`${url}/${path}`, { headers: each })).status);
    return all;
  }
  const from = (...addresses) => addresses.map((address) => ({ 'x-forwarded-for': address }));
  const limited = [200, 200, 200, 429];

  test('is limited for the address that the proxy names, whatever the visitor adds', async () => {
    const claims = [1, 2, 3, 4].map((n) => `198.51.100.${n}, 203.0.113.1`);
    expect(await statuses(one, from(...claims))).toEqual(limited);
    expect(await statuses(one, from(...[1, 2, 3, 4].map((n) => `2001:db8::${n}`)))).toEqual(limited);
    expect(await statuses(one, from(...Array(4).fill('203.0.113.2')), 'api/me')).toEqual([401, 401, 401, 429]);
    expect(await statuses(one, [...from('203.0.113.3'), {}, {}, {}, {}])).toEqual(Array(5).fill(200));
  });

  test('shuts out no entrant at the same address', async () => {
    const { link } = await enter(dir, one);
    const [headers] = from('203.0.113.4');
    const signed = () => [{ ...headers, authorization: authorization(link, 'GET', '/api/me') }];
    expect(await statuses(one, signed(), 'api/me')).toEqual([200]);
    expect(await statuses(one, Array(3).fill(headers))).toEqual([200, 200, 429]);
    expect(await statuses(one, signed(), 'api/me')).toEqual([200]);
  });

  test('is limited by its own address where that is no proxy', async () => {
    const { url } = await serve(await newLeague(['arcade'], { proxies: [], limits: { addressRequestsPerMinute: 3 } }));
    expect(await statuses(url, from(...[1, 2, 3, 4].map((n) => `203.0.113.${n}`)))).toEqual(limited);
  });
});

test.concurrent('a slow upload is taken while it keeps up and is within its quota, and one that trickles is refused', async () => {
  /** Sends a piece every fifth of a second, for three seconds. */
  async function upload({ link }, pieceBytes) {
    const [piece, path] = [Buffer.alloc(pieceBytes), '/api/submissions'];
    const signature = authorization(link, 'PUT', path, digestOf(Buffer.alloc(15 * pieceBytes)));
    const headers = { authorization: signature, 'content-type': 'application/zip', 'content-length': 15 * pieceBytes };
    const sending = request(one + path, { method: 'PUT', headers }).on('error', () => {});
    const answer = once(sending, 'response').then(([response]) => readJson(response));
    for (let sent = 0; sent < 15 && !sending.destroyed; sent++) {
      sending.write(piece);
      await sleep(200);
    }
    sending.end();
    return answer;
  }
  const [steady, slow] = [await enter(dir, one), await enter(dir, one)];
  expect(await Promise.all([upload(steady, 64 * 1024), upload(slow, 10)])).toMatchObject([
    { receipt: expect.any(String) },
    { message: 'The upload fell below 16 KiB a second.' },
  ]);
  const json = { digest: digestOf('another'), bytes: 7 };
  await expect(call(steady.link, 'POST', '/api/submissions', { json })).rejects.toThrow('in 24 hours');
});

test('an upload that would fill the disk is refused unread', async () => {
  const { link } = await enter(dir, two);
  const signature = authorization(link, 'PUT', '/api/submissions', digestOf('huge'));
  const headers = { authorization: signature, 'content-type': 'application/zip', 'content-length': 2 ** 52 };
  const sending = request(`${two}/api/submissions`, { method: 'PUT', headers }).on('error', () => {});
  sending.flushHeaders();
  const [response] = await once(sending, 'response');
  expect(await readJson(response)).toMatchObject({ message: 'The league has no room for it on its disk.' });
});
