import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir, tickproof, until } from '../support/cli.js';
import { freePort, startRedis } from '../support/redis.js';
import { FIXTURE, problemsOf } from '../support/runs.js';
import { JOBS, queueOn, STUCK } from './support.js';

let local: string;
let bundle: string;

beforeAll(async () => {
  bundle = join(tempDir(), 'bundle.zip');
  await tickproof(['sign', FIXTURE, '--out', bundle]);
  local = (await tickproof(['verify', bundle, '--json'])).stdout;
});

describe.concurrent('the queue', () => {
  test('says that it waits for a worker, then gives the same sheet as a local run and leaves no job behind', async ({
    onTestFinished,
  }) => {
    const { ask, worker, verify } = await queueOn(bundle, onTestFinished);
    const client = verify();
    await until(() => client.out.stderr.includes('Waiting for a worker'), 'the notice');
    const working = worker();
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
    expect(await ask('keys', JOBS)).toBe('');
    working.child.kill('SIGTERM');
    expect((await working.done).code).toBe(0);
  });

  test('gives the same sheet when a worker is killed in the middle of an episode', async ({ onTestFinished }) => {
    const { active, worker, verify } = await queueOn(bundle, onTestFinished);
    const [doomed, client] = [worker(...STUCK), verify()];
    await until(active, 'an episode to be taken');
    doomed.child.kill('SIGKILL');
    worker();
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
  });

  test('gives the same sheet when Redis restarts midway with nothing saved', async ({ onTestFinished }) => {
    const { redis, active, worker, verify } = await queueOn(bundle, onTestFinished);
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
    const { worker, verify } = await queueOn(bundle, onTestFinished);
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
