import { realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import type { RunFormat } from '../formats/format.js';
import { foldOutputs } from '../formats/ggbench/output.js';
import { groupParts, joinParts, type Part, partIn } from '../formats/ggbench/parts.js';
import { FORMATS } from '../formats/table.js';
import { TickproofError, UsageError } from '../model/errors.js';
import type { Problem } from '../model/problems.js';
import { filesOf } from '../store/files.js';
import { listFolder } from '../store/list-folder.js';
import { type Entry, foldersAbove, type Listing, rootedAt, type Source } from '../store/source.js';
import { causeOf } from '../system/user-file.js';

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
  /** What is wrong in the files that were packaged with it. */
  problems?: Problem[];
}

export interface Unreadable {
  shown: string;
  error: TickproofError;
}

type Found = Located | Unreadable | Part;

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

async function runsInZip(path: string, shown: string): Promise<(Located | Part)[]> {
  const { listZip } = await import('../store/list-zip.js');
  const listing = await listZip(path, shown);
  const part = partIn(listing, shown);
  return part ? [part] : runsIn(listing, shown, true, listing.comment === BUNDLE_COMMENT);
}

/** Replaces the upload parts of each archive with the runs in it. */
async function joinUploads(found: Found[], options: LocateOptions): Promise<(Located | Unreadable)[]> {
  const joined: (Located | Unreadable)[] = [];
  for (const each of groupParts<Located | Unreadable>(found)) {
    if (!Array.isArray(each)) joined.push(each);
    else joined.push(...(await attempt(each[0].shown, () => runsInParts(each, options))));
  }
  return joined;
}

async function runsInParts(parts: [Part, ...Part[]], options: LocateOptions): Promise<Located[]> {
  const [{ shown }] = parts;
  const runs = (await runsInZip(await joinParts(parts, options.scratch()), shown)).filter((each) => 'format' in each);
  if (runs.length === 0) throw new UsageError(`There is no run in the archive that ${shown} is a part of.`);
  return runs;
}

/** The run around an episode's folder. The parent is listed only if it has a file that marks a run. */
function runAround(shown: string): Located[] {
  const path = realpathSync(shown);
  const isMarked = ['run.json', 'run.seal.json', 'config.json', 'gymnasium.json'].some((name) =>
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
  const found: Found[] = [...runs];
  const roots = new Set(runs.map(({ folder }) => folder));
  const isLoose = ({ name }: Entry) => !foldersAbove(name).some((folder) => roots.has(join(listing.path, folder)));
  for (const entry of listing.entries) {
    const isZip = entry.kind === 'file' && /\.zip$/i.test(entry.name);
    if (!(isZip || entry.kind === 'unreadable') || !isLoose(entry)) continue;
    const path = join(shown, entry.kind === 'file' ? entry.path : entry.name);
    const inside = isZip ? await attempt(path, () => runsInZip(path, path)) : [];
    if (inside.length === 0)
      options.onNotice?.(`Skipped ${path}: ${isZip ? 'it holds no run' : entry.kind === 'unreadable' && entry.cause}.`);
    found.push(...inside);
  }
  return found.length > 0 ? foldOutputs(listing, shown, await joinUploads(found, options)) : runAround(shown);
}

async function attempt<T>(shown: string, find: () => Promise<T[]>): Promise<(T | Unreadable)[]> {
  try {
    return await find();
  } catch (error) {
    if (error instanceof TickproofError) return [{ shown, error }];
    throw error;
  }
}

async function runsAt(path: string, options: LocateOptions): Promise<Found[]> {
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
  if (!isFolder && /\.(tar(\.\w+)?|tgz|7z|rar)$/i.test(path))
    throw new UsageError(`${path} is not a zip. Unpack it, and give the folder.`);
  const found = await (isFolder ? runsInFolder(path, options) : runsInZip(path, path));
  if (found.length > 0) return found;
  const kinds = FORMATS.map(({ name }) => name).join(', ');
  throw new UsageError(
    `There is no run in ${path}. Give a run's folder or a bundle, in one of these formats: ${kinds}.`,
  );
}

/** Finds every run at the paths, in order. A path that cannot be read does not stop the others. */
export async function locate(paths: readonly string[], options: LocateOptions): Promise<(Located | Unreadable)[]> {
  const found: Found[] = [];
  for (const path of paths) found.push(...(await attempt(path, () => runsAt(path, options))));
  return joinUploads(found, options);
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
