import { hash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { CreateMultipartUploadCommand, ListMultipartUploadsCommand } from '@aws-sdk/client-s3';
import pg from 'pg';
import { expect, onTestFinished, test, vi } from 'vitest';
import { reviewInLeague } from '../src/league/client/review.js';
import { submitBundle, verdictOn } from '../src/league/client/submit.js';
import { removeOrphans } from '../src/league/uploads.js';
import { call, findLeague } from '../src/record/league/client.js';
import { s3Store } from '../src/store/s3.js';
import { withParcel } from '../src/verify/queue/parcel.js';
import { enter, inLeague, newLeague, rubricOf, serve } from '../tests/league/support.js';
import { BIN, start, tempDir, tickproof, until } from '../tests/support/cli.js';
import { freePort, startRedis } from '../tests/support/redis.js';
import { editJson, liveRun, sheetOf } from '../tests/support/runs.js';
import { membersOf, zipOf } from '../tests/support/zips.js';
import { startPostgres } from './league/postgres.js';
import { startSeaweed } from './league/seaweed.js';

/** `LEAGUE_KILLS=50` is the whole check, which takes minutes. */
const KILLS = Number(process.env.LEAGUE_KILLS ?? 6);
const PHASES = ['upload', 'verifying'];
const limits = { submissionsPerDay: 1000, requestsPerMinute: 100_000 };
const rubric = await rubricOf({ lamps: {} });

/** From 0 to 1, and the same in every run. */
const seeded = (n) => Number.parseInt(hash('sha256', `moment ${n}`).slice(0, 6), 16) / 0x1000000;
const reportAt = async ({ url }) => (await fetch(`${url}/report.json`)).json();
const hasVerdict = ({ out }, id) => out.stderr.includes(`"run":"${id}","rubric"`);

/** A won run, with litter that makes its upload last. */
async function bundleOf(n) {
  const run = await liveRun({ rubric, witnessed: false, agent: { name: `agent-${n}` } });
  return zipOf([...membersOf(run), { name: '.DS_Store', data: randomBytes(1 << 20) }]);
}

async function uploadStart({ out, child, done }) {
  const logged = out.stderr.length;
  while (!out.stderr.includes('"method":"PUT"', logged)) {
    if (child.exitCode !== null) throw new Error(`The server has stopped: ${out.stderr.slice(-2000)}`);
    await Promise.race([once(child.stderr, 'data'), done]);
  }
}

/** Sends a bundle with no fault, to find how long each phase takes on this machine. */
async function sendFirst(link, server) {
  const zip = await bundleOf('first');
  const taking = submitBundle(link, zip);
  await uploadStart(server);
  const began = performance.now();
  const { id, receipt } = await taking;
  const takenAt = performance.now();
  await until(async () => (await call(link, 'GET', `/api/submissions/${id}`)).sheet);
  return { id, receipt, zip, spans: [takenAt - began, performance.now() - takenAt] };
}

/** Sends the nth bundle, and has a fault strike during its upload or, for an odd n, while it is verified. */
async function sendThrough(fault, n, link, server, { spans }) {
  const zip = await bundleOf(n);
  let isTaken = false;
  const taking = submitBundle(link, zip).finally(() => {
    isTaken = true;
  });
  await (n % 2 ? taking : uploadStart(server));
  // Each phase is shortest on a server that is warm, so squaring gives it more of the early moments.
  await sleep(spans[n % 2] * seeded(n) ** 2);
  const phase = isTaken ? 'verifying' : 'upload';
  await fault(n);
  const { id, receipt } = await taking;
  const isPending = phase === 'upload' || !hasVerdict(server, id);
  // The phase was timed while the machine was busier.
  if (!isPending || phase !== PHASES[n % 2]) spans[n % 2] /= 3;
  return { id, receipt, zip, phase: isPending ? phase : 'over' };
}

async function expectAllRanked(link, sent) {
  for (const { id, receipt, zip } of sent) {
    const verdict = await verdictOn(link, id);
    const { score } = JSON.parse(verdict.sheet);
    expect(score).toBeGreaterThan(0);
    expect([score, verdict.receipt]).toEqual([(await sheetOf(zip, { rubric })).score, receipt]);
  }
  const { boards } = await reportAt({ url: link.url.slice(0, -1) });
  expect(boards.flatMap(({ runs }) => runs.filter(({ rank }) => rank !== null))).toHaveLength(sent.length);
}

/** Once the orphans have had their hour, the store has each run's bundle and nothing else. */
const expectNoOrphan = (dir) =>
  inLeague(dir, async (league) => {
    await league.db.updateTable('uploads').set({ startedAt: 0 }).execute();
    await removeOrphans(league);
    const stored = [];
    for await (const key of league.store.list('bundles/')) stored.push(key);
    const runs = await league.db.selectFrom('runs').select('object').execute();
    expect(stored.sort()).toEqual(runs.map(({ object }) => object).sort());
  });

test('a server that is killed during uploads and verifying loses no bundle', async ({ annotate }) => {
  const dir = await newLeague([rubric], { limits });
  let server = await serve(dir, { port: await freePort() });
  const { link } = await enter(dir, server.url);
  async function kill() {
    await server.stop('SIGKILL');
    server = await serve(dir, { port: server.port });
  }
  const sent = [await sendFirst(link, server)];
  const struck = () => PHASES.map((phase) => sent.filter((each) => each.phase === phase).length);
  for (let n = 0; n < KILLS || (n < 3 * KILLS && Math.min(...struck()) < KILLS / 6); n++)
    sent.push(await sendThrough(kill, n, link, server, sent[0]));
  await expectAllRanked(link, sent);
  await expectNoOrphan(dir);
  expect(readdirSync(join(dir, 'store/bundles'))).toHaveLength(sent.length);
  const [inUpload, inVerifying] = struck();
  await annotate(`Of ${sent.length - 1} kills, ${inUpload} fell in an upload and ${inVerifying} before a verdict.`);
  expect(Math.min(inUpload, inVerifying)).toBeGreaterThanOrEqual(KILLS / 6);
}, 1_200_000);

test('two servers lose no bundle when they, PostgreSQL, Redis or the store are killed', async () => {
  let [postgres, redis, s3] = await Promise.all([startPostgres(), startRedis(), startSeaweed()]);
  const { env } = s3;
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  const dir = join(tempDir(), 'league');
  const places = ['--db', postgres.url, '--store', s3.urlOf('league')];
  const succeeds = async (...args) => expect(await tickproof(args, { env })).toMatchObject({ code: 0, stderr: '' });
  await succeeds('league', 'init', dir, '--rubric', rubric, ...places);
  editJson(join(dir, 'league.json'), (settings) => Object.assign(settings.limits, limits));
  const launch = (port) => serve(dir, { port, env, args: ['--queue', redis.url] });
  const servers = [await launch(await freePort()), await launch(await freePort())];
  const worker = start(process.execPath, [BIN, 'worker', '--queue', redis.url, '--jobs', '1', '--root', tempDir()]);
  onTestFinished(() => Promise.all([worker.child.kill('SIGKILL'), redis.kill()]));
  const { key } = await enter(dir, servers[0].url);
  const links = await Promise.all(servers.map(({ url }) => findLeague(url, key)));

  const sideOf = (n) => (n >> 1) % 2;
  async function killServer(n) {
    await servers[sideOf(n)].stop('SIGKILL');
    servers[sideOf(n)] = await launch(servers[sideOf(n)].port);
  }
  async function restartRedis() {
    await redis.kill();
    redis = await startRedis(redis.port);
  }
  // There is an odd number, so each strikes in both phases by turns. The store is slow to come back.
  const faults = [killServer, restartRedis, postgres.restart, killServer, s3.restart, postgres.restart, restartRedis];
  const sent = [await sendFirst(links[0], servers[0])];
  for (let n = 0; n < KILLS; n++)
    sent.push(await sendThrough(faults[n % faults.length], n, links[sideOf(n)], servers[sideOf(n)], sent[0]));
  await expectAllRanked(links[0], sent);
  await expectNoOrphan(dir);

  const judge = await enter(dir, servers[0].url, 'Judge', 'reviewer');
  const [{ id: episode }] = JSON.parse((await verdictOn(links[0], sent[0].id)).sheet).episodes;
  const { sheet } = await reviewInLeague(judge.link, sent[0].id, episode, { decision: 'reject', reason: 'Bribed.' });
  expect(sheet.score).toBe(null);
  await succeeds('league', 'remove', dir, 'Judge');
  await expectAllRanked(links[1], sent);
  const report = await reportAt(servers[0]);
  expect(await reportAt(servers[1])).toEqual(report);

  // From PostgreSQL and a bucket to SQLite and a folder.
  const [backup, restored] = [join(tempDir(), 'backup'), join(tempDir(), 'league')];
  await succeeds('league', 'backup', dir, backup);
  await succeeds('league', 'restore', backup, restored);
  const moved = await serve(restored);
  expect(await reportAt(moved)).toEqual(report);
  // And from there to another database and another bucket's prefix.
  const admin = new pg.Client(postgres.url);
  await admin.connect();
  await admin.query('create database restored').finally(() => admin.end());
  const [again, returned] = [join(tempDir(), 'backup'), join(tempDir(), 'league')];
  await succeeds('league', 'backup', restored, again);
  const anew = ['--db', postgres.url.replace(/postgres$/, 'restored'), '--store', s3.urlOf('restored')];
  const occupied = await tickproof(['league', 'restore', again, returned, ...places], { env });
  expect(occupied.stderr).toContain('holds a league already');
  await succeeds('league', 'restore', again, returned, ...anew);
  const back = await serve(returned, { env });
  expect(await reportAt(back)).toEqual(report);
  const backLink = await findLeague(back.url, key);
  const zip = await bundleOf('later');
  await expectAllRanked(backLink, [...sent, { ...(await submitBundle(backLink, zip)), zip }]);
  const { page } = await verdictOn(links[0], sent[0].id);
  for (const { url } of [moved, back]) {
    const zip = join(tempDir(), 'bundle.zip');
    writeFileSync(zip, await (await fetch(`${url}/${page.replace('index.html', 'bundle.zip')}`)).bytes());
    expect((await sheetOf(zip, { rubric })).agent).toBe('agent-first');
  }

  // An object of several parts, of which a worker fetches only its episode's bytes.
  const [store, large] = [s3Store(s3.urlOf('parts')), randomBytes(17 << 20)];
  await store.put('large', large);
  const parcel = { url: await store.linkTo('large'), start: (16 << 20) - 5, end: (16 << 20) + 4 };
  const fetched = await withParcel({ source: {}, parcel }, async ({ source }) => readFileSync(source.path));
  expect(fetched).toEqual(large.subarray(parcel.start, parcel.end + 1));

  // The parts of an upload whose server died are in no listing, and would be paid for all the same.
  const { client } = s3;
  await client.send(new CreateMultipartUploadCommand({ Bucket: 'runs', Key: 'parts/cut' }));
  const unfinished = async () => (await client.send(new ListMultipartUploadsCommand({ Bucket: 'runs' }))).Uploads ?? [];
  expect(await unfinished()).toHaveLength(1);
  await store.discard('cut');
  expect(await unfinished()).toEqual([]);
}, 1_800_000);
