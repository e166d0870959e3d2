import { readFileSync, writeFileSync } from 'node:fs';
import { createConnection } from 'node:net';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import Fastify from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { setSuspended } from '../../src/league/entrants.js';
import { answerRefusals } from '../../src/league/http/refusal.js';
import { refuseSlowBodies } from '../../src/league/http/slow-clients.js';
import { queueStrangers } from '../../src/league/http/turns.js';
import { trustOf } from '../../src/league/trust.js';
import { authorization } from '../../src/record/league/client.js';
import { deferred } from '../../src/system/within.js';
import { until } from '../support/cli.js';
import { enter, inLeague, newLeague, rubricOf, serve } from './support.js';

test('a route that anyone may call answers a few at once, refuses a crowd, and holds up no other', async () => {
  const app = Fastify();
  answerRefusals(app);
  queueStrangers(app, () => false);
  const free = deferred();
  let begun = 0;
  app.get('/slow', async () => {
    begun++;
    await free.promise;
    throw new Error('A failure ends its turn too.');
  });
  app.get('/other', async () => 'here');
  const crowd = Array.from({ length: 510 }, () => app.inject('/slow').then(({ statusCode }) => statusCode));
  expect(await crowd.at(-1)).toBe(429);
  expect([begun, (await app.inject('/other')).body]).toEqual([4, 'here']);
  free.resolve();
  expect((await Promise.all(crowd)).filter((status) => status === 503)).toHaveLength(504);
});

test('a client that stops reading is hung up on, and what it was being sent is closed', async () => {
  const app = Fastify();
  onTestFinished(() => app.close());
  refuseSlowBodies(app, { settings: { limits: { silentSeconds: 0.05 } } });
  const endless = new Readable({ read: () => endless.push(Buffer.alloc(65_536)) });
  app.get('/', (_, reply) => reply.send(endless));
  const { port } = new URL(await app.listen({ port: 0, host: '127.0.0.1' }));
  const socket = createConnection(Number(port), '127.0.0.1').on('error', () => {});
  onTestFinished(() => socket.destroy());
  socket.write('GET / HTTP/1.1\r\nHost: a\r\n\r\n');
  expect(await until(() => endless.destroyed, 'the hang-up')).toBe(true);
});

test('a league counts requests that come together, refuses those signed for another address, and trusts alike on each server', async () => {
  const dir = await newLeague([await rubricOf({ lamps: {} })], { limits: { requestsPerMinute: 5 } });
  const { url } = await serve(dir);
  const [busy, player] = [await enter(dir, url), await enter(dir, url)];
  const stored = (table) => inLeague(dir, ({ db }) => db.selectFrom(table).selectAll().execute());
  const me = (link) => fetch(`${url}/api/me`, { headers: { authorization: authorization(link, 'GET', '/api/me') } });

  const answers = await Promise.all(Array.from({ length: 40 }, () => me(busy.link)));
  expect(answers.filter(({ ok }) => ok)).toHaveLength(5);
  expect(await stored('nonces')).toHaveLength(20);

  // What an entrant signed for a server that claimed this league's key.
  const passedOn = await me({ ...player.link, url: 'https://league.example/' });
  expect(await passedOn.json()).toMatchObject({ code: 'unsigned', hint: expect.stringContaining('"url"') });

  const before = readFileSync(join(dir, 'trust.json'));
  await enter(dir, url, 'judge', 'reviewer');
  await inLeague(dir, (league) => setSuspended(league, 'judge', true));
  const names = async () => (await inLeague(dir, trustOf)).keys.map(({ name }) => name);
  const here = await names();
  // Another server's copy of the folder.
  writeFileSync(join(dir, 'trust.json'), before);
  expect(await names()).toEqual(here);
});
