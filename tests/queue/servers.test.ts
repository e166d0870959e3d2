import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { createServer } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { tempDir, until } from '../support/cli.js';
import { freePort } from '../support/redis.js';
import { FIXTURE } from '../support/runs.js';
import { queueOn } from './support.js';

const WORKER = ['worker', '--jobs', '1'];
const VERIFY = ['verify', FIXTURE, '--json'];

describe.concurrent('kinds of Redis server', () => {
  test('an ACL without INFO or any other dangerous command will do', async ({ onTestFinished }) => {
    const { redis, ask, launch } = await queueOn(FIXTURE, onTestFinished);
    await ask('acl', 'setuser', 'league', 'on', '>pw', '~bull:tickproof-*', '+@all', '-@dangerous');
    const url = `redis://league:pw@127.0.0.1:${redis.port}`;
    const worker = launch(WORKER, { url });
    expect((await launch(VERIFY, { url }).done).code).toBe(0);
    worker.child.kill('SIGTERM');
    expect(await worker.done).toMatchObject({ code: 0, stderr: expect.not.stringContaining('NOPERM') });
  });

  test.for([
    ['part of a cluster', async () => ['--cluster-enabled', 'yes', '--cluster-port', `${await freePort()}`]],
    ['a read-only replica', async () => ['--replicaof', '127.0.0.1', `${await freePort()}`]],
    ['its ACL forbids it', () => ['--user', 'default', 'on', 'nopass', '~*', '+@all', '-@scripting']],
    ['the password is missing or wrong', () => ['--requirepass', 'pw']],
  ])('both commands exit 2, and say: %s', async ([cause, settings], { onTestFinished }) => {
    const { worker, verify } = await queueOn(FIXTURE, onTestFinished, await settings());
    for (const command of [worker, verify])
      expect(await command().done).toMatchObject({ code: 2, stderr: expect.stringContaining(cause) });
  });

  test('a worker whose primary becomes a replica says so, rests, and goes on afterwards', async (context) => {
    const { ask, worker, verify } = await queueOn(FIXTURE, context.onTestFinished);
    const { out } = worker();
    await until(() => out.stderr.includes('Taking episodes'), 'the worker');
    await ask('replicaof', '127.0.0.1', `${await freePort()}`);
    await until(() => out.stderr.includes('READONLY'), 'the notice');
    await ask('config', 'resetstat');
    await sleep(1500);
    expect(Number(/total_error_replies:(\d+)/.exec(await ask('info', 'stats'))[1])).toBeLessThan(50);
    await ask('replicaof', 'no', 'one');
    expect((await verify().done).code).toBe(0);
  });

  test('rediss:// names its host on every connection', async ({ onTestFinished }) => {
    const { redis, launch } = await queueOn(FIXTURE, onTestFinished);
    const [key, cert] = [join(tempDir(), 'key.pem'), join(tempDir(), 'cert.pem')];
    const request = 'req -x509 -newkey ed25519 -nodes -subj /CN=localhost -addext subjectAltName=DNS:localhost';
    execFileSync('openssl', [...request.split(' '), '-keyout', key, '-out', cert], { stdio: 'ignore' });
    const names = [];
    const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
      names.push(socket.servername);
      pipeline(socket, connect(redis.port, '127.0.0.1'), socket, () => {});
    });
    const port = await freePort();
    front.listen(port, '127.0.0.1');
    onTestFinished(() => void front.close());
    const secure = { url: `rediss://localhost:${port}`, env: { NODE_EXTRA_CA_CERTS: cert } };
    launch(WORKER, secure);
    expect((await launch(VERIFY, secure).done).code).toBe(0);
    expect(new Set(names)).toEqual(new Set(['localhost']));
  });
});
