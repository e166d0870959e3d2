// Most of these wait for a timer of the queue, so they are in one file, and wait together.
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer as createTlsServer } from 'node:tls';
import { Worker } from 'bullmq';
import { beforeAll, describe, expect, test } from 'vitest';
import { type Sheet, signRun, verify } from '../../src/index.js';
import { ROOT, tempDir, tickproof, until } from '../support/cli.js';
import { freePort, startRedis } from '../support/redis.js';
import { KEY, problemsOf, recordRun, sheetOf, smallRubric } from '../support/runs.js';
import { JOBS, OWN_KEY, queueOn, STUCK, STUCK_FLAGS } from './support.js';

/** Two episodes, as a folder and as a bundle, each with the sheet that it gets here. */
let folder: { run: string; rubric: string; sheet: Sheet };
let bundle: typeof folder;

function writeKey(file) {
  mkdirSync(dirname(file), { recursive: true });
  writeFileSync(file, randomBytes(32).toString('base64'));
  return file;
}

beforeAll(async () => {
  const rubric = await smallRubric(['lamps'], { seeds: ['0', '1'] });
  const run = await recordRun({ rubric });
  const zip = join(tempDir(), 'bundle.zip');
  await signRun(run, zip, { key: KEY });
  folder = { run, rubric, sheet: await sheetOf(run, { rubric }) };
  bundle = { run: zip, rubric, sheet: await sheetOf(zip, { rubric }) };
  expect([folder.sheet.score, bundle.sheet.score]).toEqual([2, 2]);
  writeKey(OWN_KEY);
});

const printed = ({ sheet }) => ({ code: 0, stdout: `${JSON.stringify(sheet)}\n` });

describe.concurrent('the queue', () => {
  test('gives the same sheet when a worker is killed in the middle of an episode', async ({ onTestFinished }) => {
    const { active, launchWorker, worker, verify } = await queueOn(bundle, onTestFinished);
    const [doomed, client] = [launchWorker(STUCK_FLAGS), verify()];
    await until(active, 'an episode to be taken');
    doomed.child.kill('SIGKILL');
    worker();
    expect(await client.done).toEqual(bundle.sheet);
  });

  test('a server that never answers is given up', async ({ onTestFinished }) => {
    const port = await freePort();
    const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(port, '127.0.0.1');
    onTestFinished(() => void silent.close());
    const options = { rubric: folder.rubric, queue: `redis://127.0.0.1:${port}`, queueKey: OWN_KEY };
    await expect(verify(folder.run, options)).rejects.toThrow('Cannot reach Redis');
  });

  test('says that it waits for a worker, then gives the same sheet as a local run and leaves no job behind', async ({
    onTestFinished,
  }) => {
    const { keys, launchWorker, launchVerify } = await queueOn(bundle, onTestFinished);
    const client = launchVerify();
    await until(() => client.out.stderr.includes('Waiting for a worker'), 'the notice');
    const working = launchWorker();
    expect(await client.done).toMatchObject(printed(bundle));
    expect(await keys(JOBS)).toEqual([]);
    working.child.kill('SIGTERM');
    expect((await working.done).code).toBe(0);
  });

  test('gives the same sheet when Redis restarts midway with nothing saved', async ({ onTestFinished }) => {
    const { redis, active, worker, verify } = await queueOn(bundle, onTestFinished);
    // Its engine waits for this file, so the restart always finds an episode under way.
    const gate = join(tempDir(), 'gate');
    const serve = `import('${join(ROOT, 'dist/index.js')}').then((all) => all.serveEngine(all.arcade))`;
    const arcade = `until [ -e '${gate}' ]; do sleep 0.1; done; exec '${process.execPath}' -e "${serve}"`;
    worker({ engines: { arcade } });
    const client = verify();
    await until(active, 'an episode to be taken');
    await redis.kill();
    await until(() => client.said().includes('Lost Redis'), 'the notice');
    onTestFinished((await startRedis(redis.port)).kill);
    writeFileSync(gate, '');
    expect(await client.done).toEqual(bundle.sheet);
  });

  test("evidence outside a worker's --root is unscored, not rejected", async ({ onTestFinished }) => {
    const { launchWorker, verify } = await queueOn(bundle, onTestFinished);
    launchWorker(['--root', tempDir()]);
    expect((await verify().done).episodes).toMatchObject(
      Array(2).fill({
        verdict: 'unscored',
        problems: [{ code: 'verifier-fault', message: expect.stringContaining('--root') }],
      }),
    );
  });

  test.for(['verify', 'worker'])('with no Redis, %s exits 2 and keeps the password to itself', async (command) => {
    const args = command === 'verify' ? [command, folder.run] : [command];
    const { code, stderr } = await tickproof([...args, '--queue', `redis://:hunter2@127.0.0.1:${await freePort()}`]);
    expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot reach Redis')]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe.concurrent('kinds of Redis server', () => {
  test('an ACL without INFO or any other dangerous command will do', async ({ onTestFinished }) => {
    const { redis, ask, launchWorker, verify } = await queueOn(folder, onTestFinished);
    await ask('acl', 'setuser', 'league', 'on', '>pw', '~bull:tickproof-*', '+@all', '-@dangerous');
    const url = `redis://league:pw@127.0.0.1:${redis.port}`;
    const worker = launchWorker([], { url });
    expect(await verify({ queue: url }).done).toEqual(folder.sheet);
    worker.child.kill('SIGTERM');
    expect(await worker.done).toMatchObject({ code: 0, stderr: expect.not.stringContaining('NOPERM') });
  });

  test.for([
    ['part of a cluster', async () => ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`]],
    ['a read-only replica', async () => ['--replicaof', '127.0.0.1', `${await freePort()}`]],
    ['its ACL forbids it', () => ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-@scripting']],
    ['the password is missing or wrong', () => ['--requirepass', 'pw']],
  ])('both sides refuse one, and say: %s', async ([cause, settings], { onTestFinished }) => {
    const { worker, verify } = await queueOn(folder, onTestFinished, await settings());
    for (const side of [worker, verify])
      await expect(side().done).rejects.toMatchObject({ code: 'unavailable', message: expect.stringContaining(cause) });
  });

  test('a worker whose primary becomes a replica says so, rests, and goes on afterwards', async (context) => {
    const { ask, worker, verify } = await queueOn(folder, context.onTestFinished);
    const { done, said } = worker();
    await done;
    await ask('replicaof', '127.0.0.1', `${await freePort()}`);
    await until(() => said().includes('READONLY'), 'the notice');
    await ask('config', 'resetstat');
    await sleep(1500);
    expect(Number(/total_error_replies:(\d+)/.exec(await ask('info', 'stats'))[1])).toBeLessThan(50);
    await ask('replicaof', 'no', 'one');
    expect(await verify().done).toEqual(folder.sheet);
  });

  test('rediss:// names its host on every connection', async ({ onTestFinished }) => {
    const { redis, launchWorker, launchVerify } = await queueOn(folder, onTestFinished);
    const [key, cert] = [join(tempDir(), 'key.pem'), join(tempDir(), 'cert.pem')];
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const names = [];
    const front = createTlsServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
      names.push(socket.servername);
      pipeline(socket, connect(redis.port, '127.0.0.1'), socket, () => {});
    });
    const port = await freePort();
    front.listen(port, '127.0.0.1');
    onTestFinished(() => void front.close());
    const secure = { url: `rediss://localhost:${port}`, env: { NODE_EXTRA_CA_CERTS: cert } };
    const ownKey = ['--queue-key', writeKey(join(tempDir(), 'queue.key'))];
    launchWorker(ownKey, secure);
    expect(await launchVerify(ownKey, secure).done).toMatchObject(printed(folder));
    expect(new Set(names)).toEqual(new Set(['localhost']));
  });
});

/** Another client of the test's Redis, with no key, which answers the jobs that are waiting. */
async function answerWithoutKey({ redis, keys }, onTestFinished, answer) {
  const [, name] = (await until(async () => (await keys('*:wait'))[0], 'jobs')).split(':');
  const client = new Worker(name, answer, { connection: { host: '127.0.0.1', port: redis.port } });
  client.on('error', () => {});
  onTestFinished(() => client.close(true));
}

describe.concurrent('a Redis that others can use', () => {
  test.for([
    ['findings of its own', async () => ({ checks: [], problems: [], score: 1, ticks: 1 })],
    ['the job itself', async ({ data }) => data],
    ['a failure', () => Promise.reject(new Error('planted words'))],
  ])('a client that answers with %s scores nothing, and writes nothing on the sheet', async ([, answer], context) => {
    const queue = await queueOn(folder, context.onTestFinished);
    const client = queue.verify();
    await answerWithoutKey(queue, context.onTestFinished, answer);
    const sheet = await client.done;
    expect([sheet.score, JSON.stringify(sheet).includes('planted')]).toEqual([null, false]);
    expect(sheet.episodes.map(({ verdict }) => verdict)).toEqual(['unscored', 'unscored']);
    expect(new Set(problemsOf(sheet).map((each) => each.code))).toEqual(new Set(['verifier-fault']));
  });

  test('a job shows nothing of its episode, and one that is swapped for another is sent again', async (context) => {
    const { ask, keys, verify, worker } = await queueOn(folder, context.onTestFinished);
    const client = verify();
    await until(async () => (await keys(JOBS)).length === 2, 'both jobs');
    const [first, second] = await keys(JOBS);
    const data = await ask('hget', first, 'data');
    const stored = JSON.stringify(await ask('hgetall', first)) + Buffer.from(JSON.parse(data), 'base64');
    for (const word of [folder.run, 'lamps-', 'arcade', 'inputs.txt']) expect(stored).not.toContain(word);
    await ask('hset', second, 'data', data);
    worker();
    expect([await client.done, client.said()]).toEqual([folder.sheet, expect.stringContaining('Dropped')]);
  });

  test('a worker with another key takes no job, and one with a copy of the key does', async (context) => {
    const { active, verify, worker } = await queueOn(folder, context.onTestFinished);
    const queueKey = writeKey(join(tempDir(), 'queue.key'));
    const other = worker(STUCK);
    await other.done;
    const client = verify({ queueKey });
    const [wanted] = await until(() => /queue key \w{8}/.exec(client.said()), 'the notice');
    expect([await active(), other.said().includes(wanted)]).toEqual([0, false]);
    const right = worker({ queueKey });
    expect([await client.done, right.said()]).toEqual([folder.sheet, expect.stringContaining(wanted)]);
  });

  test.for(['SIGINT', 'SIGTERM'])('a verify that gets %s takes back every job', async (signal, context) => {
    const { keys, active, launchVerify, worker } = await queueOn(folder, context.onTestFinished);
    worker(STUCK);
    const client = launchVerify();
    await until(active, 'an episode to be taken');
    client.child.kill(signal);
    expect(await client.done).toMatchObject({ signal, stdout: '' });
    expect([await keys(JOBS), await keys('*:wait'), await active()]).toEqual([[], [], 0]);
  });

  test('the jobs of a verify that is killed expire, and a worker passes over what is left', async (context) => {
    const { ask, keys, launchVerify, verify, worker } = await queueOn(folder, context.onTestFinished);
    const killed = launchVerify();
    await until(() => killed.out.stderr.includes('Waiting for a worker'), 'the notice');
    killed.child.kill('SIGKILL');
    const lasting =
      "local n = 0 for _, key in ipairs(redis.call('keys', ARGV[1])) do " +
      "if redis.call('ttl', key) == -1 then n = n + 1 end end return n";
    const unending = (pattern) => ask('eval', lasting, '0', pattern);
    expect([await unending(JOBS), await unending('*:wait')]).toEqual([0, 0]);
    await ask('del', ...(await keys(JOBS)));
    worker();
    expect(await verify().done).toEqual(folder.sheet);
    expect(await unending(JOBS)).toBe(0);
  });
});
