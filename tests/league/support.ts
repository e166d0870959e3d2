import { randomBytes } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { admit } from '../../src/league/entrants.js';
import { initLeague, withLeague } from '../../src/league/folder.js';
import { findLeague } from '../../src/record/league/client.js';
import { generateKey } from '../../src/sign/keys.js';
import { BIN, start, tempDir, until } from '../support/cli.js';

const running = new Set<ReturnType<typeof start>>();
afterAll(async () => {
  for (const { child } of running) child.kill('SIGKILL');
  await Promise.all([...running].map(({ done }) => done));
});

/** A new league's folder. `settings` go into its league.json. */
export async function newLeague(rubrics = ['arcade'], { db = undefined, ...settings } = {}) {
  const dir = join(tempDir(), 'league');
  await initLeague(dir, rubrics, { db });
  const file = join(dir, 'league.json');
  writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), ...settings }));
  return dir;
}

/** Starts `league serve` on loopback. It is killed when the test file ends. */
export async function serve(dir, { port = 0, args = [], env = {} } = {}) {
  const command = [BIN, 'league', 'serve', dir, '--port', String(port), ...args];
  const server = start(process.execPath, command, { env: { TMPDIR: tempDir(), ...env } });
  running.add(server);
  const url = await until(() => {
    if (server.child.exitCode !== null) throw new Error(server.out.stderr);
    return /http:\S+/.exec(server.out.stdout)?.[0];
  }, 'the league');
  function stop(signal = 'SIGTERM') {
    server.child.kill(signal);
    return server.done;
  }
  return { ...server, url, port: Number(new URL(url).port), stop };
}

/** Admits a new key, and gives it with its file and its link to the league. */
export async function enter(dir, url, name = `entrant-${randomBytes(4).toString('hex')}`, role = 'entrant') {
  const keyFile = join(tempDir(), 'key.pem');
  const key = generateKey(keyFile);
  await withLeague(dir, {}, (league) => admit(league, key, name, role));
  return { name, key, keyFile, link: await findLeague(url, key) };
}
