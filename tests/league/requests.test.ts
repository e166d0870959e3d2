import { randomBytes } from 'node:crypto';
import { beforeAll, describe, expect, test } from 'vitest';
import { digestOf } from '../../src/model/digest.js';
import { authorization, call } from '../../src/record/league/client.js';
import { keyFromSeed } from '../../src/sign/keys.js';
import { tickproof } from '../support/cli.js';
import { enter, newLeague, serve } from './support.js';

describe('a signed request', () => {
  let dir: string;
  let one: string;
  let two: string;
  beforeAll(async () => {
    dir = await newLeague(['arcade'], { limits: { requestsPerMinute: 8 } });
    [{ url: one }, { url: two }] = await Promise.all([serve(dir), serve(dir)]);
  });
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
