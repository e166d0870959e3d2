import { createServer } from 'node:net';
import { start, tempDir, until } from './cli.js';

/** A loopback port on which nothing listens. */
export function freePort() {
  return new Promise<number>((resolve) => {
    const server = createServer().listen(0, '127.0.0.1', () => {
      const { port } = server.address();
      server.close(() => resolve(port));
    });
  });
}

/** A Redis of our own on loopback, which keeps nothing on disk. */
export async function startRedis(port = undefined, settings = []) {
  port ??= await freePort();
  const { child, out, done } = start('redis-server', [
    '--bind',
    '127.0.0.1',
    '--port',
    `${port}`,
    '--save',
    '',
    '--dir',
    tempDir(),
    ...settings,
  ]);
  await until(() => out.stdout.includes('Ready to accept connections'), 'Redis');
  async function kill() {
    child.kill('SIGKILL');
    await done;
  }
  return { port, url: `redis://127.0.0.1:${port}`, kill };
}
