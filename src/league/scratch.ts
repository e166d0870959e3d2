// A server that is killed leaves its temporary files, and a copy of a bundle among them may be a gigabyte.
import { lstat, readdir, rm, utimes } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { FastifyInstance } from 'fastify';
import { makeScratch } from '../system/scratch.js';
import { repeat } from './chores.js';

/** No user would name a folder so. */
const PREFIX = 'tickproof-server-scratch-';
const MARK_MS = 60_000;
const ABANDONED_MS = 3600_000;

/** The folders beside `own` that no server has marked for a long time. */
async function removeAbandoned(own: string): Promise<void> {
  const { uid } = await lstat(own);
  for (const name of await readdir(dirname(own))) {
    const path = join(dirname(own), name);
    const found = name.startsWith(PREFIX) && (await lstat(path).catch(() => undefined));
    if (found && found.uid === uid && Date.now() - found.mtimeMs > ABANDONED_MS)
      await rm(path, { recursive: true, force: true });
  }
}

/** A temporary folder for as long as a server runs. Ask for it before starting what uses it. */
export function serverScratch(app: FastifyInstance): string {
  const { path, remove } = makeScratch(tmpdir(), PREFIX);
  app.addHook('onClose', async () => remove());
  let markedAt = Date.now();
  repeat(app, 'scratch', MARK_MS, async () => {
    // Just after the machine has slept, other servers' folders look abandoned too.
    const hasSlept = Date.now() - markedAt > 2 * MARK_MS;
    markedAt = Date.now();
    // The system's own clearing of temporary files heeds this too.
    await utimes(path, new Date(), new Date());
    if (!hasSlept) await removeAbandoned(path);
  });
  return path;
}
