import { createConnection } from 'node:net';
import { Readable } from 'node:stream';
import Fastify from 'fastify';
import { expect, onTestFinished, test } from 'vitest';
import { answerRefusals } from '../../src/league/http/refusal.js';
import { refuseSlowBodies } from '../../src/league/http/slow-clients.js';
import { queueStrangers } from '../../src/league/http/turns.js';
import { deferred } from '../../src/system/within.js';
import { until } from '../support/cli.js';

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
