import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { TickproofError, UsageError } from '../model/errors.js';
import { causeOf } from '../model/user-file.js';
import { filesOf } from './archive/files.js';
import { listFolder } from './archive/list-folder.js';
import { type Entry, type Listing, rootedAt, type Source } from './archive/source.js';
import type { RunFormat } from './format.js';
import { FORMATS } from './formats.js';

/** The comment of a bundle's zip, by which it is still known when its seal has been taken out. */
export const BUNDLE_COMMENT = 'tickproof bundle';

/** A run that has been found and not yet read. */
export interface Located {
  /** Its path as the user would write it. */
  shown: string;
  format: RunFormat;
  /** Its files, named from its root. */
  source: Source;
  /** The run's folder on disk, or null in a zip. */
  folder: string | null;
  isBundle: boolean;
  /** The folder of the one episode that was asked for. */
  only: string | null;
  /** Litter that was passed over, by its path in the run. */
  skipped: string[];
}

export interface Unreadable {
  shown: string;
  error: TickproofError;
}

export interface LocateOptions {
  /** A temporary folder, for archives that come in parts. It is asked for only then. */
  scratch(): string;
  onNotice?(notice: string): void;
}

function runsIn(listing: Listing, shown: string, isZip: boolean, isBundle = false): Located[] {
  const files = filesOf(listing);
  const claims = FORMATS.flatMap((format) => format.find(files).map((root) => ({ format, root })));
  claims.sort((a, b) => (a.root < b.root ? -1 : a.root > b.root ? 1 : 0));
  const runs: Located[] = [];
  let outer: string | undefined;
  for (const { format, root } of claims) {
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

async function runsInZip(path: string, shown: string): Promise<Located[]> {
  const { listZip } = await import('./archive/list-zip.js');
  const listing = await listZip(path, shown);
  return runsIn(listing, shown, true, listing.comment === BUNDLE_COMMENT);
}

/** The run around an episode's folder. The parent is listed only if it has a file that marks a run. */
function runAround(shown: string): Located[] {
  const path = realpathSync(shown);
  const isMarked = ['run.json', 'run.seal.json', 'config.json'].some((name) =>
    statSync(join(dirname(path), name), { throwIfNoEntry: false }),
  );
  if (!isMarked) return [];
  const only = `${basename(path).normalize('NFC')}/`;
  const runs = runsIn(listFolder(dirname(path)), shown, false);
  return runs.filter(({ folder }) => resolve(folder ?? '') === dirname(path)).map((run) => ({ ...run, only }));
}

async function runsInFolder(shown: string, options: LocateOptions): Promise<(Located | Unreadable)[]> {
  const listing = listFolder(shown);
  const runs = runsIn(listing, shown, false);
  const found: (Located | Unreadable)[] = [...runs];
  const isLoose = ({ name }: Entry) =>
    !runs.some(({ folder }) => join(listing.path, name).startsWith(join(folder ?? '', '/')));
  for (const entry of listing.entries) {
    const isZip = entry.kind === 'file' && /\.zip$/i.test(entry.name);
    if (!(isZip || entry.kind === 'unreadable') || !isLoose(entry)) continue;
    const path = join(shown, entry.kind === 'file' ? entry.path : entry.name);
    const inside = isZip ? await attempt(path, () => runsInZip(path, path)) : [];
    if (inside.length === 0)
      options.onNotice?.(`Skipped ${path}: ${isZip ? 'it holds no run' : 'links are not followed'}.`);
    found.push(...inside);
  }
  return found.length > 0 ? found : runAround(shown);
}

async function attempt(
  shown: string,
  find: () => Promise<(Located | Unreadable)[]>,
): Promise<(Located | Unreadable)[]> {
  try {
    return await find();
  } catch (error) {
    if (error instanceof TickproofError) return [{ shown, error }];
    throw error;
  }
}

async function runsAt(path: string, options: LocateOptions): Promise<(Located | Unreadable)[]> {
  let isFolder: boolean;
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a file nor a folder');
    isFolder = stats.isDirectory();
  } catch (error) {
    throw new UsageError(`Cannot read ${path}: ${causeOf(error)}.`);
  }
  if (!isFolder && /\.(jsonl?|txt)$/i.test(path))
    throw new UsageError(`${path} is one file. Give the folder of its run.`);
  const found = await (isFolder ? runsInFolder(path, options) : runsInZip(path, path));
  if (found.length > 0) return found;
  const kinds = FORMATS.map(({ name }) => name).join(', ');
  throw new UsageError(
    `There is no run in ${path}. Give a run's folder or a bundle, in one of these formats: ${kinds}.`,
  );
}

/** Finds every run at the paths, in order. A path that cannot be read does not stop the others. */
export async function locate(paths: readonly string[], options: LocateOptions): Promise<(Located | Unreadable)[]> {
  const found: (Located | Unreadable)[] = [];
  for (const path of paths) found.push(...(await attempt(path, () => runsAt(path, options))));
  return found;
}

/** @throws UsageError unless the path holds exactly one run. */
export async function locateOne(path: string, options: LocateOptions): Promise<Located> {
  const [first, ...others] = await locate([path], options);
  if (first && 'error' in first) throw first.error;
  if (!first || others.length > 0) {
    throw new UsageError(`${path} holds ${others.length + 1} runs. Give one of them, such as ${first?.shown}.`);
  }
  return first;
}
