import { randomBytes } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Worker } from 'bullmq';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempDir, tickproof, until } from '../support/cli.js';
import { FIXTURE, problemsOf } from '../support/runs.js';
import { JOBS, queueOn, STUCK } from './support.js';

let local: string;

beforeAll(async () => {
  local = (await tickproof(['verify', FIXTURE, '--json'])).stdout;
});

/** Another client of the test's Redis, with no key, which answers the jobs that are waiting. */
async function answerWithoutKey({ redis, ask }, onTestFinished, answer) {
  const [, name] = (await until(() => ask('keys', '*:wait'), 'jobs')).split(':');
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
    const queue = await queueOn(FIXTURE, context.onTestFinished);
    const client = queue.verify();
    await answerWithoutKey(queue, context.onTestFinished, answer);
    const { code, stdout } = await client.done;
    const sheet = JSON.parse(stdout);
    expect([code, sheet.score, stdout.includes('planted')]).toEqual([3, null, false]);
    expect(new Set(problemsOf(sheet).map((each) => each.code))).toEqual(new Set(['verifier-fault']));
  });

  test('a job shows nothing of its episode, and one that is swapped for another is sent again', async (context) => {
    const { ask, verify, worker } = await queueOn(FIXTURE, context.onTestFinished);
    const client = verify();
    await until(() => client.out.stderr.includes('Waiting for a worker'), 'the notice');
    const [first, second] = (await ask('keys', JOBS)).split('\n');
    const data = await ask('hget', first, 'data');
    const stored = (await ask('hgetall', first)) + Buffer.from(JSON.parse(data), 'base64');
    for (const word of ['clock60', 'arcade', 'inputs.txt']) expect(stored).not.toContain(word);
    await ask('hset', second, 'data', data);
    worker();
    expect(await client.done).toMatchObject({ code: 0, stdout: local, stderr: expect.stringContaining('Dropped') });
  });

  test('a worker with another key takes no job, and one with a copy of the key does', async (context) => {
    const { active, verify, worker } = await queueOn(FIXTURE, context.onTestFinished);
    const key = join(tempDir(), 'queue.key');
    writeFileSync(key, randomBytes(32).toString('base64'));
    const other = worker(...STUCK);
    await until(() => other.out.stderr.includes('Taking episodes'), 'the worker');
    const client = verify('--queue-key', key);
    const [wanted] = await until(() => /queue key \w{8}/.exec(client.out.stderr), 'the notice');
    expect([await active(), other.out.stderr.includes(wanted)]).toEqual([0, false]);
    const right = worker('--queue-key', key);
    expect(await client.done).toMatchObject({ code: 0, stdout: local });
    expect(right.out.stderr).toContain(wanted);
  });

  test.for(['SIGINT', 'SIGTERM'])('a verify that gets %s takes back every job', async (signal, context) => {
    const { ask, active, verify, worker } = await queueOn(FIXTURE, context.onTestFinished);
    worker(...STUCK);
    const client = verify();
    await until(active, 'an episode to be taken');
    client.child.kill(signal);
    expect(await client.done).toMatchObject({ signal, stdout: '' });
    expect([await ask('keys', JOBS), await ask('keys', '*:wait'), await active()]).toEqual(['', '', 0]);
  });

  test('the jobs of a verify that is killed expire, and a worker passes over what is left', async (context) => {
    const { ask, verify, worker } = await queueOn(FIXTURE, context.onTestFinished);
    const killed = verify();
    await until(() => killed.out.stderr.includes('Waiting for a worker'), 'the notice');
    killed.child.kill('SIGKILL');
    const lasting =
      "local n = 0 for _, key in ipairs(redis.call('keys', ARGV[1])) do " +
      "if redis.call('ttl', key) == -1 then n = n + 1 end end return n";
    const unending = (pattern) => ask('eval', lasting, '0', pattern);
    expect([await unending(JOBS), await unending('*:wait')]).toEqual(['0', '0']);
    await ask('del', ...(await ask('keys', JOBS)).split('\n'));
    worker();
    expect(await verify().done).toMatchObject({ code: 0, stdout: local });
    expect(await unending(JOBS)).toBe('0');
  });
});
