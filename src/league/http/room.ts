// An episode that cannot write its files stops its clock. So no client may take the last of the disk or of the files
// that a process may have open.
import { existsSync, readFileSync } from 'node:fs';
import { statfs } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import type { League } from '../league.js';
import { Refusal } from './refusal.js';

const LIMITS_FILE = '/proc/self/limits';
const KEPT_FREE_BYTES = 512 * 1024 * 1024;
/** Each may hold a file too, and as many again are left for the server's own work. */
const DESCRIPTORS_A_CONNECTION = 4;

/** Undefined where the system does not tell its limit. */
export function mostConnections(): number | undefined {
  if (!existsSync(LIMITS_FILE)) return undefined;
  const limit = /^Max open files +(\d+)/m.exec(readFileSync(LIMITS_FILE, 'utf8'))?.[1];
  return limit === undefined ? undefined : Math.floor(Number(limit) / DESCRIPTORS_A_CONNECTION);
}

/** `bytes` counts every upload under way. Each is on the disk twice at its end. @throws Refusal */
export async function checkRoom({ folder, settings }: League, bytes: number): Promise<void> {
  for (const place of settings.store === undefined ? [tmpdir(), folder] : [tmpdir()]) {
    const { blocks, bavail, bsize } = await statfs(place);
    if (blocks > 0 && bavail * bsize - 2 * bytes < KEPT_FREE_BYTES)
      throw new Refusal('conflict', 'The league has no room for it on its disk.', 'Tell its operator.');
  }
}
