import { type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { causeOf } from '../system/user-file.js';
import { checkCount, type Entry, isLitter, type Listing, sortEntries, WORK_FOLDER } from './source.js';

const RENEWED = /^(run|episode)\.seal\.json$/;
/** Past this, seals are read when they are needed, as other files are. */
const HELD_BYTES = 32 * 1024 * 1024;
const TRIES = 20;

/** Lists a folder. Links are listed and never followed. @throws UsageError when it cannot be read or is past a limit. */
export function listFolder(shown: string): Listing {
  const root = resolve(shown);
  const entries: Entry[] = [];
  const skipped: string[] = [];
  let room = HELD_BYTES;

  const list = (folder: string) => readdirSync(`${root}/${folder}`, { withFileTypes: true });
  const sizeOf = (path: string) => lstatSync(`${root}/${path}`).size;
  const readBase64 = (path: string) => readFileSync(`${root}/${path}`, 'base64');

  function add(folder: string, child: Dirent, depth: number, held: string | undefined): void {
    const path = folder + child.name;
    const name = path.normalize('NFC');
    if (isLitter(child.name)) {
      if (child.name !== WORK_FOLDER) skipped.push(name);
    } else if (child.isDirectory() && depth === LIMITS.folderDepth) {
      const cause = `folders nest more than ${LIMITS.folderDepth} deep there`;
      entries.push({ name, size: 0, kind: 'unreadable', cause });
    } else if (child.isDirectory()) walk(`${path}/`, depth + 1);
    else if (held !== undefined)
      entries.push({ name, size: Buffer.byteLength(held, 'base64'), kind: 'held', base64: held });
    else if (child.isFile()) entries.push({ name, size: sizeOf(path), kind: 'file', path });
    else entries.push({ name, size: 0, kind: 'unreadable', cause: 'it is a link or a device, not a plain file' });
    checkCount(shown, entries.length);
  }

  // A recorder renews its seals as the run grows. So they are read before the files that they cover are listed,
  // and kept, and a folder whose seal changed meanwhile is listed again.
  function walk(folder: string, depth: number): void {
    const entriesBefore = entries.length;
    const skippedBefore = skipped.length;
    for (let attempt = 1; ; attempt++) {
      const children = list(folder);
      const seals = children
        .filter((each) => each.isFile() && RENEWED.test(each.name))
        .filter(({ name }) => sizeOf(folder + name) <= room);
      const held = new Map(seals.map(({ name }) => [name, readBase64(folder + name)]));
      for (const content of held.values()) room -= content.length;
      for (const child of held.size > 0 ? list(folder) : children) add(folder, child, depth, held.get(child.name));
      if (attempt === TRIES || [...held].every(([name, content]) => readBase64(folder + name) === content)) return;
      entries.length = entriesBefore;
      skipped.length = skippedBefore;
    }
  }

  try {
    walk('', 0);
  } catch (error) {
    if (error instanceof UsageError) throw error;
    const path = error instanceof Error && 'path' in error ? error.path : shown;
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code: 'io', cause: error });
  }
  return { path: root, entries: sortEntries(shown, entries), skipped };
}
