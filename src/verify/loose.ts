import { join } from 'node:path';
import { UsageError } from '../model/errors.js';
import { namesNoGame } from '../model/withheld.js';
import { count } from '../model/wording.js';
import { type Entry, foldersAbove } from '../store/source.js';
import type { Located, Search, Unreadable } from './runs-in.js';

export const isZip = (name: string) => /\.zip$/i.test(name);
export const isOtherArchive = (name: string) => /\.(tar|t[gbx]z2?|gz|bz2|xz|zst|7z|rar)$/i.test(name);

export function notAZip(path: string): UsageError {
  return namesNoGame(new UsageError(`${path} is not a zip.`, { hint: 'Unpack it, and give the folder.' }));
}

/** The entries that lie in none of these folders. */
export function outside(entries: Entry[], roots: string[]): Entry[] {
  const taken = new Set(roots);
  return entries.filter(({ name }) => !foldersAbove(name).some((folder) => taken.has(folder)));
}

/**
 * Accounts for the files beside runs. An archive is somebody's submission, so it is a failure. The rest is told in
 * notices, by the highest folder that holds nothing that was read: `read` has the paths of what was.
 */
export function accountFor(
  loose: Entry[],
  read: string[],
  runs: Located[],
  shown: string,
  search: Search,
): Unreadable[] {
  const inUse = new Set(['', ...read.flatMap(foldersAbove)]);
  const aroundEpisodes = new Set(runs.flatMap(({ around }) => around?.shown ?? []));
  const archives: Unreadable[] = [];
  const notices = new Set<string>();
  let unnamed = 0;
  for (const entry of loose) {
    const above = foldersAbove(entry.name);
    const folder = above.find((each) => !inUse.has(each));
    const path = join(shown, entry.name);
    if (isOtherArchive(entry.name)) archives.push({ shown: path, error: notAZip(path) });
    // What lies beside an episode that has lost its run may be named after a held-out game.
    else if (aroundEpisodes.has(join(shown, above.findLast((each) => inUse.has(each)) ?? '', '.'))) unnamed++;
    else if (folder !== undefined) notices.add(`Skipped ${join(shown, folder, '.')}: it holds no run.`);
    else notices.add(`Skipped ${path}: ${entry.kind === 'unreadable' ? entry.cause : 'it is not part of a run'}.`);
  }
  if (unnamed > 0) notices.add(`Skipped ${count(unnamed, 'file')} in ${shown}, beside episodes that are in no run.`);
  for (const notice of notices) search.onNotice?.(notice);
  return archives;
}
