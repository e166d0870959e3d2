import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { ArchivePart, Format, FoundRun } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { errnoOf, TickproofError, UsageError } from '../model/errors.js';
import type { Problem } from '../model/problems.js';
import { filesOf } from '../store/files.js';
import { listFolder } from '../store/list-folder.js';
import { type Entry, foldersAbove, type Listing, rootedAt } from '../store/source.js';
import { makeScratch, type Scratch } from '../system/scratch.js';
import { causeOf } from '../system/user-file.js';

/** The comment of a bundle's zip, by which it is still known when its seal has been taken out. */
export const BUNDLE_COMMENT = 'tickproof bundle';

/** A run that has been found and not yet read. */
export interface Located extends FoundRun {
  format: Format;
  /** The run's folder on disk, or null in a zip. */
  folder: string | null;
  isBundle: boolean;
  /** The folder of the one episode that was asked for. */
  only: string | null;
  /** Litter that was passed over, by its path in the run. */
  skipped: string[];
  /** What is wrong in the files that were packaged with it. */
  problems?: Problem[];
}

export interface Unreadable {
  shown: string;
  error: TickproofError;
}

type Candidate = Located | Unreadable | ArchivePart;

interface Search {
  /** A temporary folder, for archives that come in parts. It is asked for only then. */
  scratch(): string;
  onNotice?(notice: string): void;
}

function runsIn(listing: Listing, shown: string, isZip: boolean, isBundle = false): Located[] {
  const files = filesOf(listing);
  const candidates = FORMATS.flatMap((format) => format.find(files).map((root) => ({ format, root })));
  candidates.sort((a, b) => (a.root < b.root ? -1 : a.root > b.root ? 1 : 0));
  const runs: Located[] = [];
  let outer: string | undefined;
  for (const { format, root } of candidates) {
    if (outer !== undefined && root.startsWith(outer)) continue;
    outer = root;
    const skipped = listing.skipped.filter((name) => name.startsWith(root) || name === '__MACOSX');
    runs.push({
      shown: root === '' ? shown : join(shown, root.slice(0, -1)),
      format,
      source: rootedAt(listing, root),
      folder: isZip ? null : join(listing.path, root),
      isBundle,
      only: null,
      skipped: skipped.map((name) => (name.startsWith(root) ? name.slice(root.length) : name)),
    });
  }
  return runs;
}

async function runsInZip(path: string, shown: string): Promise<(Located | ArchivePart)[]> {
  const { listZip } = await import('../store/list-zip.js');
  const listing = await listZip(path, shown);
  for (const format of FORMATS) {
    const part = await format.archivePart?.(listing, shown);
    if (part) return [part];
  }
  return runsIn(listing, shown, true, listing.comment === BUNDLE_COMMENT);
}

type Parts = [ArchivePart, ...ArchivePart[]];

/** Puts the parts of each archive together, in the place of the first. Whatever else was found stays as it is. */
function groupParts(found: Candidate[]): (Located | Unreadable | Parts)[] {
  const groups = new Map<string, Parts>();
  return found.flatMap((each): (Located | Unreadable | Parts)[] => {
    if (!('archive' in each)) return [each];
    const group = groups.get(each.archive);
    const isAnotherCopy = group && group.length >= each.count && dirname(group[0].shown) !== dirname(each.shown);
    if (group && !isAnotherCopy) {
      group.push(each);
      return [];
    }
    const first: Parts = [each];
    groups.set(each.archive, first);
    return [first];
  });
}

async function runsInParts(parts: Parts, search: Search): Promise<Located[]> {
  const [first] = parts;
  const found = await runsInZip(await first.join(parts, search.scratch()), first.shown);
  const runs = found.filter((each) => 'format' in each);
  if (runs.length > 0) return runs;
  throw new UsageError(`There is no run in the archive that ${first.shown} is a part of.`, { code: 'not-found' });
}

/** Replaces the parts of each archive with the runs in it. */
async function joinArchives(found: Candidate[], search: Search): Promise<(Located | Unreadable)[]> {
  const joined: (Located | Unreadable)[] = [];
  for (const each of groupParts(found)) {
    if (!Array.isArray(each)) joined.push(each);
    else joined.push(...(await attempt(each[0].shown, () => runsInParts(each, search))));
  }
  return joined;
}

/** Makes one run of the copies in each output folder. */
async function mergeCopies(listing: Listing, shown: string, found: (Located | Unreadable)[]) {
  const runs = found.filter((each) => 'format' in each);
  const outputs = await Promise.all(FORMATS.map((format) => format.outputFolders?.(listing, shown, runs) ?? []));
  return found.flatMap((run): (Located | Unreadable)[] => {
    if ('error' in run) return [run];
    const output = outputs.flat().find(({ main, copies }) => main === run || copies.includes(run));
    if (!output) return [run];
    const { root, main, problems } = output;
    if (main !== run) return [];
    return [{ ...run, shown: join(shown, root.slice(0, -1)), folder: join(listing.path, root), problems }];
  });
}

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

async function attempt<T>(shown: string, find: () => Promise<T[]>): Promise<(T | Unreadable)[]> {
  try {
    return await find();
  } catch (error) {
    if (error instanceof TickproofError) return [{ shown, error }];
    throw error;
  }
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
