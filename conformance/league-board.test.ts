import { hash, randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, onTestFinished, test, vi } from 'vitest';
import { submitBundle, verdictOn } from '../src/league/client/submit.js';
import { findLeague } from '../src/record/league/client.js';
import { s3Store } from '../src/store/s3.js';
import { withParcel } from '../src/verify/queue/parcel.js';
import { enter, rubricOf, serve } from '../tests/league/support.js';
import { BIN, start, tempDir, tickproof } from '../tests/support/cli.js';
import { freePort, startRedis } from '../tests/support/redis.js';
import { liveRun, sheetOf } from '../tests/support/runs.js';
import { membersOf, zipOf } from '../tests/support/zips.js';
import { startPostgres } from './league/postgres.js';
import { startSeaweed } from './league/seaweed.js';

const KILLS = 8;
/** From 0 to 1, and the same in every run. */
const seeded = (n) => Number.parseInt(hash('sha256', `moment ${n}`).slice(0, 6), 16) / 0x1000000;

test('two servers lose no bundle when they, PostgreSQL, Redis or the store are killed', async () => {
  let [postgres, redis, s3] = await Promise.all([startPostgres(), startRedis(), startSeaweed()]);
  const { env } = s3;
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const [rubric, dir] = [await rubricOf({ lamps: {} }), join(tempDir(), 'league')];
  const places = ['--db', postgres.url, '--store', s3.urlOf('league')];
  const succeeds = async (...args) => expect(await tickproof(args, { env })).toMatchObject({ code: 0, stderr: '' });
  await succeeds('league', 'init', dir, '--rubric', rubric, ...places);
  const launch = (port) => serve(dir, { port, env, args: ['--queue', redis.url] });
  const servers = [await launch(await freePort()), await launch(await freePort())];
  const worker = start(process.execPath, [BIN, 'worker', '--queue', redis.url, '--jobs', '1', '--root', tempDir()]);
  onTestFinished(() => Promise.all([worker.child.kill('SIGKILL'), redis.kill()]));
  const { key } = await enter(dir, servers[0].url);
  const links = await Promise.all(servers.map(({ url }) => findLeague(url, key)));

  async function killServer(n) {
    await servers[n % 2].stop('SIGKILL');
    servers[n % 2] = await launch(servers[n % 2].port);
  }
  async function restartRedis() {
    await redis.kill();
    redis = await startRedis(redis.port);
  }
  const faults = [...Array(KILLS).fill(killServer), postgres.restart, restartRedis, s3.restart];
  const sent = [];
  for (const [n, fault] of faults.entries()) {
    const zip = zipOf(membersOf(await liveRun({ rubric, witnessed: false, agent: { name: `agent-${n}` } })));
    // Squared, so that some fall within the upload, which takes a few milliseconds.
    const failing = sleep(800 * seeded(n) ** 2).then(() => fault(n));
    const [{ id }] = await Promise.all([submitBundle(links[n % 2], zip), failing]);
    sent.push({ id, zip });
  }
  for (const { id, zip } of sent) {
    const { score } = JSON.parse((await verdictOn(links[0], id)).sheet);
    expect(score).toBeGreaterThan(0);
    expect(score).toBe((await sheetOf(zip, { rubric })).score);
  }
  const reportAt = async ({ url }) => (await fetch(`${url}/report.json`)).json();
  const report = await reportAt(servers[0]);
  expect(report.sheets).toBe(faults.length);
  expect(await reportAt(servers[1])).toEqual(report);

  // From PostgreSQL and a bucket to SQLite and a folder.
  const [backup, restored] = [join(tempDir(), 'backup'), join(tempDir(), 'league')];
  await succeeds('league', 'backup', dir, backup);
  await succeeds('league', 'restore', backup, restored);
  const moved = await serve(restored);
  expect(await reportAt(moved)).toEqual(report);
  const { page } = await verdictOn(links[0], sent[0].id);
  for (const { url } of [moved, servers[1]]) {
    const zip = join(tempDir(), 'bundle.zip');
    writeFileSync(zip, await (await fetch(`${url}/${page.replace('index.html', 'bundle.zip')}`)).bytes());
    expect((await sheetOf(zip, { rubric })).agent).toBe('agent-0');
  }

  // An object of several parts, of which a worker fetches only its episode's bytes.
  const [store, large] = [s3Store(s3.urlOf('parts')), randomBytes(17 << 20)];
  await store.put('large', large);
  const parcel = { url: await store.linkTo('large'), start: (16 << 20) - 5, end: (16 << 20) + 4 };
  const fetched = await withParcel({ source: {}, parcel }, async ({ source }) => readFileSync(source.path));
  expect(fetched).toEqual(large.subarray(parcel.start, parcel.end + 1));
}, 300_000);
