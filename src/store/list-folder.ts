import { type Dirent, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { UsageError } from '../model/errors.js';
import { LIMITS } from '../model/limits.js';
import { causeOf } from '../system/user-file.js';
import { checkCount, type Entry, type Fault, isLitter, type Listing, sortEntries, WORK_FOLDER } from './source.js';

const RENEWED = /^(run|episode)\.seal\.json$/;
/** Past this, seals are read when they are needed, as other files are. */
const HELD_BYTES = 32 * 1024 * 1024;
const TRIES = 20;

function cannotList(shown: string, error: unknown): UsageError {
  if (error instanceof UsageError) return error;
  const path = error instanceof Error && 'path' in error ? error.path : shown;
  return new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code: 'io', cause: error });
}

/** Lists a folder. Links are listed and never followed. @throws UsageError when it cannot be read or is past a limit. */
export function listFolder(shown: string): Listing {
  const { faults, ...listing } = listAround(shown, false);
  if (faults[0]) throw faults[0].error;
  return listing;
}

/**
 * Lists a folder, and goes on around what cannot be listed within it. With `countApart`, each folder directly in it
 * has the limit on files to itself. @throws UsageError when the folder itself cannot be read or is past that limit.
 */
export function listAround(shown: string, countApart: boolean): Listing & { faults: Fault[] } {
  const faults: Fault[] = [];
  let counted = { shown, from: 0 };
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
    } else if (child.name.includes('\ufffd') && !lstatSync(`${root}/${path}`, { throwIfNoEntry: false })) {
      entries.push({ name, size: 0, kind: 'unreadable', cause: 'its name is not in UTF-8' });
    } else if (child.isDirectory()) walk(`${path}/`, depth + 1);
    else if (held !== undefined)
      entries.push({ name, size: Buffer.byteLength(held, 'base64'), kind: 'held', base64: held });
    else if (child.isFile()) entries.push({ name, size: sizeOf(path), kind: 'file', path });
    else entries.push({ name, size: 0, kind: 'unreadable', cause: 'it is a link or a device, not a plain file' });
    checkCount(counted.shown, entries.length - counted.from);
  }

  function addOrNote(folder: string, child: Dirent, depth: number, held: string | undefined): void {
    const before = entries.length;
    const outer = counted;
    const isApart = countApart && depth === 0 && child.isDirectory();
    if (isApart) counted = { shown: join(shown, child.name), from: before };
    try {
      add(folder, child, depth, held);
    } catch (error) {
      // Only the count throws one of these, and it is of more than this child.
      if (error instanceof UsageError && !isApart) throw error;
      entries.length = before;
      faults.push({ name: (folder + child.name).normalize('NFC'), error: cannotList(shown, error) });
    }
    if (isApart) counted = { shown, from: outer.from + entries.length - before };
  }

  // A recorder renews its seals as the run grows. So they are read before the files that they cover are listed,
  // and kept, and a folder whose seal changed meanwhile is listed again.
  function walk(folder: string, depth: number): void {
    const entriesBefore = entries.length;
    const skippedBefore = skipped.length;
    const faultsBefore = faults.length;
    for (let attempt = 1; ; attempt++) {
      const children = list(folder);
      const seals = children
        .filter((each) => each.isFile() && RENEWED.test(each.name))
        .filter(({ name }) => sizeOf(folder + name) <= room);
      const held = new Map(seals.map(({ name }) => [name, readBase64(folder + name)]));
      for (const content of held.values()) room -= content.length;
      for (const child of held.size > 0 ? list(folder) : children)
        addOrNote(folder, child, depth, held.get(child.name));
      if (attempt === TRIES || [...held].every(([name, content]) => readBase64(folder + name) === content)) return;
      entries.length = entriesBefore;
      skipped.length = skippedBefore;
      faults.length = faultsBefore;
    }
  }

  try {
    walk('', 0);
  } catch (error) {
    throw cannotList(shown, error);
  }
  const twins = sortEntries(shown, entries);
  return { path: root, entries, skipped, faults: [...faults, ...twins] };
}
