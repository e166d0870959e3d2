import { execFile } from 'node:child_process';
import { chownSync, mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { onTestFinished } from 'vitest';
import { freePort } from '../../tests/support/redis.js';

const INSTALLED = '/usr/lib/postgresql';
/** PostgreSQL refuses to run as root. */
const NOBODY = process.getuid() === 0 ? { uid: 65534, gid: 65534 } : {};

/** Starts Debian's PostgreSQL on loopback, until the test ends. `restart` stops it as a crash would. */
export async function startPostgres() {
  const home = mkdtempSync(join(tmpdir(), 'tickproof-postgres-'));
  if (NOBODY.uid) chownSync(home, NOBODY.uid, NOBODY.gid);
  const bin = join(INSTALLED, readdirSync(INSTALLED).sort().at(-1), 'bin');
  const run = (program, ...args) =>
    promisify(execFile)(join(bin, program), ['-D', 'data', ...args], { cwd: home, ...NOBODY });
  const port = await freePort();
  const start = () => run('pg_ctl', '-l', 'log', '-o', `-h 127.0.0.1 -p ${port} -k ${home}`, 'start');
  const stop = () => run('pg_ctl', '-m', 'immediate', 'stop');
  await run('initdb', '--no-sync', '--auth=trust', '--username=league', '--encoding=UTF8', '--locale=C');
  await start();
  onTestFinished(async () => {
    await stop().finally(() => rmSync(home, { recursive: true, force: true }));
  });
  return { url: `postgres://league@127.0.0.1:${port}/postgres`, restart: () => stop().then(start) };
}
