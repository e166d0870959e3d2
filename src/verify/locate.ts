import { existsSync, mkdtempSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { FORMATS } from '../formats/table.js';
import { errnoOf, UsageError } from '../model/errors.js';
import { namesNoGame } from '../model/withheld.js';
import { listAround, listFolder } from '../store/list-folder.js';
import { type Fault, foldersAbove, parentOf } from '../store/source.js';
import { makeScratch, type Scratch } from '../system/scratch.js';
import { causeOf } from '../system/user-file.js';
import { runsInZip } from './in-zip.js';
import { accountFor, isOtherArchive, isZip, notAZip, outside } from './loose.js';
import { joinArchives, mergeCopies } from './packaging.js';
import { attempt, type Candidate, type Located, runsIn, type Search, type Unreadable } from './runs-in.js';

const isRunFolder = (path: string) =>
  FORMATS.some(({ markers }) => markers.some((name) => existsSync(join(path, name))));

/** The run around an episode's folder. The parent is listed only if it has a file that marks a run. */
function runAround(shown: string): Located[] {
  const path = realpathSync(shown);
  const parent = dirname(path);
  if (!isRunFolder(parent)) return [];
  const only = `${basename(path).normalize('NFC')}/`;
  const runs = runsIn(listFolder(parent), shown, false);
  return runs.filter(({ root }) => root === '').map((run) => ({ ...run, only }));
}

/** A run with a part that could not be listed is set aside, and so is any such part that lies in no run. */
function withoutFaults(runs: Located[], faults: Fault[], shown: string): (Located | Unreadable)[] {
  const byRoot = new Map<string, Located | Unreadable>(runs.map((run) => [run.root, run]));
  for (const { name, error } of faults) {
    const root = foldersAbove(name).find((folder) => byRoot.has(folder)) ?? name;
    const run = byRoot.get(root);
    // A path that goes deeper than a submission's own name may lead through an episode.
    const around = parentOf(name) === '' ? undefined : { shown };
    byRoot.set(
      root,
      run ? { shown: run.shown, around: run.around, error } : { shown: join(shown, name), around, error },
    );
  }
  return [...byRoot.values()];
}

async function runsInFolder(shown: string, search: Search): Promise<(Located | Unreadable)[]> {
  const { faults, ...listing } = listAround(shown, !isRunFolder(shown));
  const runs = runsIn(listing, shown, false);
  const roots = runs.map(({ root }) => root);
  const loose = outside(listing.entries, roots);
  const zips = new Set(loose.filter(({ kind, name }) => kind === 'file' && isZip(name)));
  const found: Candidate[] = withoutFaults(runs, faults, shown);
  for (const entry of zips) {
    const path = join(shown, entry.kind === 'file' ? entry.path : entry.name);
    const inside = await attempt(path, () => runsInZip(path, path, search));
    if (inside.length === 0) search.onNotice?.(`Skipped ${path}: it holds no run.`);
    found.push(...inside);
  }
  if (found.length === 0 && !loose.some(({ name }) => isOtherArchive(name))) return runAround(shown);

  const outputs = await mergeCopies(listing, shown, await joinArchives(found, search));
  const rest = outside(loose, outputs.roots).filter((entry) => !zips.has(entry));
  const read = [...roots, ...[...zips].map(({ name }) => name)];
  return [...outputs.merged, ...accountFor(rest, read, runs, shown, search)];
}

async function runsAt(path: string, search: Search): Promise<Candidate[]> {
  let isFolder: boolean;
  try {
    const stats = statSync(path);
    if (!stats.isFile() && !stats.isDirectory()) throw new Error('it is neither a file nor a folder');
    isFolder = stats.isDirectory();
  } catch (error) {
    const code = errnoOf(error) === 'ENOENT' ? 'not-found' : 'io';
    throw namesNoGame(new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code }));
  }
  if (!isFolder && /\.(jsonl?|txt)$/i.test(path))
    throw namesNoGame(new UsageError(`${path} is one file.`, { hint: 'Give the folder of its run.' }));
  if (!isFolder && isOtherArchive(path)) throw notAZip(path);
  const found = await (isFolder ? runsInFolder(path, search) : runsInZip(path, path, search));
  if (found.length > 0) return found;
  const kinds = FORMATS.map(({ name }) => name).join(', ');
  const hint = `Give a run's folder or a bundle, in one of these formats: ${kinds}.`;
  throw namesNoGame(new UsageError(`There is no run in ${path}.`, { code: 'not-found', hint }));
}

/** Finds runs. They can be read until it is closed, which removes the archives that it joined or unpacked. */
export function openLocator({ onNotice }: Pick<Search, 'onNotice'>) {
  let scratch: Scratch | undefined;
  const search: Search = {
    scratch() {
      scratch ??= makeScratch();
      return mkdtempSync(join(scratch.path, 'archive-'));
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
