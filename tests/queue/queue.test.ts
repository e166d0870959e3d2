import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { BIN, start, tempDir, tickproof, until } from '../support/cli.js';
import { freePort, startRedis } from '../support/redis.js';
import { FIXTURE, problemsOf } from '../support/runs.js';

let local: string;
let bundle: string;

beforeAll(async () => {
  bundle = join(tempDir(), 'bundle.zip');
  await tickproof(['sign', FIXTURE, '--out', bundle]);
  local = (await tickproof(['verify', bundle, '--json'])).stdout;
});

/** A Redis, and ways to start programs on it. All of them end with the test. */
async function cluster(onTestFinished) {
  const redis = await startRedis();
  const children = [];
  const launch = (...args) => {
    const started = start(process.execPath, [BIN, ...args, '--queue', redis.url]);
    children.push(started.child);
    return started;
  };
  onTestFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await redis.kill();
  });
  const ask = async (...command) => (await start('redis-cli', ['-p', `${redis.port}`, ...command]).done).stdout.trim();
  const active = async () => Number(await ask('llen', (await ask('keys', '*:active')) || 'none'));
  return {
    redis,
    ask,
    active,
    worker: (...args) => launch('worker', '--jobs', '1', ...args),
    verify: () => launch('verify', bundle, '--json'),
  };
}

// An engine that never answers holds an episode for as long as a test needs.
const STUCK = ['--engine', 'arcade=sh -c "cat >/dev/null"'];

describe.concurrent('the queue', () => {
  test('says that it waits for a worker, then gives the same sheet as a local run and leaves no job behind', async ({
    onTestFinished,
  }) => {
    const { ask, worker, verify } = await cluster(onTestFinished);
    const client = verify();
    await until(() => client.out.stderr.includes('Waiting for a worker'), 'the notice');
    const working = worker();
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
    expect(await ask('keys', '*:????????-????-*')).toBe('');
    working.child.kill('SIGTERM');
    expect((await working.done).code).toBe(0);
  });

  test('gives the same sheet when a worker is killed in the middle of an episode, whose command never reaches Redis', async ({
    onTestFinished,
  }) => {
    const { ask, active, worker, verify } = await cluster(onTestFinished);
    const [doomed, client] = [worker(...STUCK), verify()];
    await until(active, 'an episode to be taken');
    const jobs = (await ask('keys', '*:????????-????-????-????-????????????')).split('\n');
    expect(await ask('hget', jobs[0], 'data')).toMatch(/^(?!.*(cat >|python)).*"episode"/);
    doomed.child.kill('SIGKILL');
    worker();
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
  });

  test('gives the same sheet when Redis restarts midway with nothing saved', async ({ onTestFinished }) => {
    const { redis, active, worker, verify } = await cluster(onTestFinished);
    const [survivor, client] = [worker(), verify()];
    await until(active, 'an episode to be taken');
    survivor.child.kill('SIGSTOP');
    await redis.kill();
    await until(() => client.out.stderr.includes('Lost Redis'), 'the notice');
    onTestFinished((await startRedis(redis.port)).kill);
    survivor.child.kill('SIGCONT');
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
  });

  test("evidence outside a worker's --root is unscored, not rejected", async ({ onTestFinished }) => {
    const { worker, verify } = await cluster(onTestFinished);
    worker('--root', tempDir());
    const { code, stdout } = await verify().done;
    expect(code).toBe(3);
    expect(problemsOf(JSON.parse(stdout))[0]).toMatchObject({
      code: 'verifier-fault',
      message: expect.stringContaining('--root'),
    });
  });

  test.for([['verify', FIXTURE], ['worker']])(
    'with no Redis, %s exits 2 and keeps the password to itself',
    async (args) => {
      const { code, stderr } = await tickproof([...args, '--queue', `redis://:hunter2@127.0.0.1:${await freePort()}`]);
      expect([code, stderr]).toEqual([2, expect.stringContaining('Cannot reach Redis')]);
      expect(stderr).not.toContain('hunter2');
    },
  );

  test('a server that never answers is given up too', async ({ onTestFinished }) => {
    const port = await freePort();
    const silent = createServer((socket) => socket.on('error', () => {}).resume()).listen(port, '127.0.0.1');
    onTestFinished(() => void silent.close());
    expect((await tickproof(['verify', FIXTURE, '--queue', `redis://127.0.0.1:${port}`])).code).toBe(2);
  });
});
