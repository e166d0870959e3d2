// A league as the operator's guide puts it on the internet: several servers behind nginx, which speaks TLS.
import { randomBytes } from 'node:crypto';
import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { get } from 'node:https';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { rubricOf, serve } from '../tests/league/support.js';
import { BIN, ROOT, start, tempDir, tickproof } from '../tests/support/cli.js';
import { freePort, startRedis } from '../tests/support/redis.js';
import { editJson, liveRun, readJson, sheetOf } from '../tests/support/runs.js';
import { membersOf, zipOf } from '../tests/support/zips.js';
import { startNginx } from './league/nginx.js';
import { startPostgres } from './league/postgres.js';
import { startSeaweed } from './league/seaweed.js';

const rubric = await rubricOf({ balloons: { limitTicks: 1200 } });

async function succeeds(args, env = {}) {
  const { code, stdout, stderr } = await tickproof(args, { env });
  expect(code, stdout + stderr).toBe(0);
  return stdout;
}

/** A new league whose folder names the proxy's address, with one entrant. */
async function leagueBehind(port, { places = [], env = {}, limits = {} } = {}) {
  const [dir, key] = ['league', 'ada.pem'].map((name) => join(tempDir(), name));
  const url = `https://127.0.0.1:${port}`;
  await succeeds(['league', 'init', dir, '--rubric', rubric, ...places], env);
  editJson(join(dir, 'league.json'), (settings) => Object.assign(settings, { url, limits }));
  await succeeds(['keygen', '--out', key]);
  await succeeds(['league', 'admit', dir, `${key}.pub`, '--name', 'Ada'], env);
  return { dir, key, url };
}

const statusAt = (url, certificate, options = {}) =>
  new Promise((resolve, reject) => {
    const settings = { ca: readFileSync(certificate), agent: false, ...options };
    get(url, settings, (response) => resolve(response.resume().statusCode)).on('error', reject);
  });

test('two servers and a worker take play, a Python client and a bundle through nginx', async () => {
  const [port, postgres, seaweed, redis] = await Promise.all([
    freePort(),
    startPostgres(),
    startSeaweed(),
    startRedis(),
  ]);
  onTestFinished(redis.kill);
  const { env } = seaweed;
  const places = ['--db', postgres.url, '--store', seaweed.urlOf('league')];
  const { dir, key, url } = await leagueBehind(port, { places, env });
  const [copy, queueKey, out] = ['league', 'queue.key', 'run'].map((name) => join(tempDir(), name));
  cpSync(dir, copy, { recursive: true });
  writeFileSync(queueKey, `${randomBytes(32).toString('base64')}\n`);
  const args = ['--queue', redis.url, '--queue-key', queueKey];
  const worker = start(process.execPath, [BIN, 'worker', ...args]);
  onTestFinished(() => worker.child.kill('SIGKILL'));
  const servers = await Promise.all([dir, copy].map((each) => serve(each, { args, env })));
  const certificate = await startNginx(port, servers);
  const trusting = { NODE_EXTRA_CA_CERTS: certificate, SSL_CERT_FILE: certificate };
  const own = ['--league', url, '--key', key];

  const agent = `python3 ${join(ROOT, 'examples/agents/balloons.py')}`;
  const played = await succeeds(['record', ...own, '--agent', agent, '--ticks', '6', '--out', out], trusting);
  expect(played).toContain('Attempt 1 scored 1 of 1, and is official.');
  expect(await sheetOf(out, { trust: join(dir, 'trust.json'), rubric })).toEqual(readJson(`${out}.output/sheet.json`));

  const client = [join(ROOT, 'examples/league/client.py'), url, key, 'ticks:60'];
  const { code, stderr } = await start('/usr/bin/python3', client, { env: trusting }).done;
  expect(code, stderr).toBe(0);

  // It is larger than the 1 MiB that nginx takes by default.
  const run = await liveRun({ rubric, witnessed: false });
  const bundle = zipOf([...membersOf(run), { name: '.DS_Store', data: randomBytes(8 << 20) }]);
  expect(JSON.parse(await succeeds(['submit', bundle, ...own, '--json'], trusting))).toMatchObject({ score: 1 });

  expect(await statusAt(url, certificate)).toBe(200);
  for (const server of servers) expect(server.out.stderr).toContain('/api/attempts');
  const doubting = await tickproof(['submit', bundle, ...own]);
  expect([doubting.code, doubting.stderr]).toEqual([2, expect.stringContaining('self-signed certificate')]);
});

test("a visitor's limit goes by the address that nginx saw, whatever the visitor says it is", async () => {
  const port = await freePort();
  const { dir, url } = await leagueBehind(port, { limits: { addressRequestsPerMinute: 3 } });
  editJson(join(dir, 'league.json'), (settings) => Object.assign(settings, { proxies: ['127.0.0.1'] }));
  const certificate = await startNginx(port, [await serve(dir)]);
  const statuses = [];
  for (const [n, localAddress] of [...Array(4).fill('127.0.0.2'), '127.0.0.3'].entries()) {
    const headers = { 'x-forwarded-for': `192.0.2.${n + 1}` };
    statuses.push(await statusAt(`${url}/api/league`, certificate, { localAddress, headers }));
  }
  expect(statuses).toEqual([200, 200, 200, 429, 200]);
});
