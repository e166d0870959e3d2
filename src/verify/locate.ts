import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { FORMATS } from '../formats/table.js';
import { errnoOf, UsageError } from '../model/errors.js';
import { listFolder } from '../store/list-folder.js';
import { type Entry, foldersAbove } from '../store/source.js';
import { makeScratch, type Scratch } from '../system/scratch.js';
import { causeOf } from '../system/user-file.js';
import { joinArchives, mergeCopies } from './packaging.js';
import { attempt, type Candidate, type Located, runsIn, runsInZip, type Search, type Unreadable } from './runs-in.js';

/** The run around an episode's folder. The parent is listed only if it has a file that marks a run. */
function runAround(shown: string): Located[] {
  const path = realpathSync(shown);
  const parent = dirname(path);
  const markers = FORMATS.flatMap((format) => format.markers);
  if (!markers.some((name) => statSync(join(parent, name), { throwIfNoEntry: false }))) return [];
  const only = `${basename(path).normalize('NFC')}/`;
  const runs = runsIn(listFolder(parent), shown, false);
  return runs.filter(({ folder }) => folder && resolve(folder) === parent).map((run) => ({ ...run, only }));
}

async function runsInFolder(shown: string, search: Search): Promise<(Located | Unreadable)[]> {
  const listing = listFolder(shown);
  const runs = runsIn(listing, shown, false);
  const found: Candidate[] = [...runs];
  const roots = new Set(runs.map(({ folder }) => folder));
  const isLoose = ({ name }: Entry) => !foldersAbove(name).some((folder) => roots.has(join(listing.path, folder)));
  for (const entry of listing.entries) {
    const isZip = entry.kind === 'file' && /\.zip$/i.test(entry.name);
    if (!(isZip || entry.kind === 'unreadable') || !isLoose(entry)) continue;
    const path = join(shown, entry.kind === 'file' ? entry.path : entry.name);
    const inside = isZip ? await attempt(path, () => runsInZip(path, path)) : [];
    if (inside.length === 0)
      search.onNotice?.(`Skipped ${path}: ${isZip ? 'it holds no run' : entry.kind === 'unreadable' && entry.cause}.`);
    found.push(...inside);
  }
  return found.length > 0 ? mergeCopies(listing, shown, await joinArchives(found, search)) : runAround(shown);
}

async function runsAt(path: string, search: Search): Promise<Candidate[]> {
  let isFolder: boolean;
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a file nor a folder');
    isFolder = stats.isDirectory();
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, {
      code: errnoOf(error) === 'ENOENT' ? 'not-found' : 'io',
    });
  }
  if (!isFolder && /\.(jsonl?|txt)$/i.test(path))
    throw new UsageError(`${path} is one file.`, { hint: 'Give the folder of its run.' });
  if (!isFolder && /\.(tar(\.\w+)?|tgz|7z|rar)$/i.test(path))
    throw new UsageError(`${path} is not a zip.`, { hint: 'Unpack it, and give the folder.' });
  const found = await (isFolder ? runsInFolder(path, search) : runsInZip(path, path));
  if (found.length > 0) return found;
  const kinds = FORMATS.map(({ name }) => name).join(', ');
  const hint = `Give a run's folder or a bundle, in one of these formats: ${kinds}.`;
  throw new UsageError(`There is no run in ${path}.`, { code: 'not-found', hint });
}

/** Finds runs. They can be read until it is closed, which removes the archives that it joined from parts. */
export function openLocator({ onNotice }: Pick<Search, 'onNotice'>) {
  let scratch: Scratch | undefined;
  const search: Search = {
    scratch() {
      scratch ??= makeScratch();
      return scratch.path;
    },
    onNotice,
  };

  /** Every run at the paths, in order. A path that cannot be read does not stop the others. */
  async function locate(paths: readonly string[]): Promise<(Located | Unreadable)[]> {
    const found: Candidate[] = [];
    for (const path of paths) found.push(...(await attempt(path, () => runsAt(path, search))));
    return joinArchives(found, search);
  }

  /** @throws UsageError unless the path holds exactly one run. */
  async function locateOne(path: string): Promise<Located> {
    const [first, ...others] = await locate([path]);
    if (first && 'error' in first) throw first.error;
    if (first && others.length === 0) return first;
    const hint = `Give one of them, such as ${first?.shown}.`;
    throw new UsageError(`${path} holds ${others.length + 1} runs.`, { hint });
  }

  return { locate, locateOne, close: () => scratch?.remove() };
}
