import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { authorization, call } from '../../src/record/league/client.js';
import { keyFromSeed } from '../../src/sign/keys.js';
import { tickproof } from '../support/cli.js';
import { enter, newLeague, serve } from './support.js';

const dir = await newLeague(['arcade'], {
  limits: { requestsPerMinute: 8, addressRequestsPerMinute: 3, silentSeconds: 2 },
});
const [{ url: one }, { url: two }] = await Promise.all([serve(dir), serve(dir)]);

describe('a signed request', () => {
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

  test('is refused while its key is suspended', async () => {
    const { link, name } = await enter(dir, one);
    expect((await tickproof(['league', 'suspend', dir, name])).code).toBe(0);
    await expect(call(link, 'GET', '/api/me')).rejects.toThrow(`${name} is suspended`);
    await tickproof(['league', 'reinstate', dir, name]);
    expect((await me(two, sign(link))).status).toBe(200);
  });
});

describe('what is asked with no key', () => {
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

test('a slow upload is taken while it keeps up, and one that trickles is refused', async () => {
  /** Sends a piece every fifth of a second, for three seconds. */
  async function upload(pieceBytes) {
    const { link } = await enter(dir, one);
    const [piece, path] = [Buffer.alloc(pieceBytes), '/api/submissions'];
    const signature = authorization(link, 'PUT', path, digestOf(Buffer.alloc(15 * pieceBytes)));
    const headers = { authorization: signature, 'content-type': 'application/zip', 'content-length': 15 * pieceBytes };
    const sending = request(one + path, { method: 'PUT', headers }).on('error', () => {});
    const answer = once(sending, 'response').then(([response]) => json(response));
    for (let sent = 0; sent < 15 && !sending.destroyed; sent++) {
      sending.write(piece);
      await sleep(200);
    }
    sending.end();
    return answer;
  }
  expect(await Promise.all([upload(64 * 1024), upload(10)])).toMatchObject([
    { receipt: expect.any(String) },
    { message: 'The upload fell below 16 KiB a second.' },
  ]);
});
