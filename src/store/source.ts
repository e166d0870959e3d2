import { basename, dirname, join } from 'node:path';
import { compareText } from '../model/cell.js';
import { countBefore } from '../model/collections.js';
import { type ErrorCode, UsageError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';

/** Where a file's bytes lie within a zip. */
export interface ZipSpan {
  offset: number;
  packedSize: number;
  deflated: boolean;
  crc: number;
}

export type Entry = { name: string; size: number } & (
  | { kind: 'file'; path: string }
  | { kind: 'zipped'; span: ZipSpan }
  | { kind: 'held'; base64: string }
  | { kind: 'unreadable'; cause: string }
);

/** A listing of a folder or a zip. It is plain JSON, so that another thread or machine can read the files. */
export interface Source {
  /** An absolute path. */
  path: string;
  entries: Entry[];
}

export interface Listing extends Source {
  /** What file managers and recorders left behind. It is never read. */
  skipped: string[];
}

/** A file or a folder that could not be listed. */
export interface Fault {
  name: string;
  error: UsageError;
}

/** Where a recorder keeps its locks and unfinished files, inside the run. */
export const WORK_FOLDER = '.tickproof-work';

const LITTER = new Set([
  ...['.DS_Store', '.localized', '__MACOSX', 'Thumbs.db', 'desktop.ini', '.git', '.gitattributes', WORK_FOLDER],
  // What macOS and Windows keep at the top of a disk. It may be unreadable, or hold runs that were thrown away.
  ...['.Trashes', '.Spotlight-V100', '.fseventsd', '.TemporaryItems', '$RECYCLE.BIN', 'System Volume Information'],
]);

/**
 * What kind of litter one part of a path is, in words that leave out the name of the file that it goes with.
 * Windows cannot keep a colon or a return in a name, and puts a private character in its place.
 */
export function litterKind(part: string): string | undefined {
  if (LITTER.has(part)) return part;
  if (part.startsWith('._')) return '._*';
  if (/^Icon[\r\uf00d]$/.test(part)) return 'Icon';
  return /[:\uf03a]Zone\.Identifier$/.test(part) ? '*:Zone.Identifier' : undefined;
}

/** Whether one part of a path is something that desktops and tools add, and so not evidence. */
export const isLitter = (part: string) => litterKind(part) !== undefined;

export function refusal(path: string, cause: string, code: ErrorCode = 'invalid'): UsageError {
  return new UsageError(`${path} is refused: ${cause}.`, { code });
}

export function checkCount(shown: string, count: number): void {
  if (count > LIMITS.files) throw refusal(shown, `it has more than ${LIMITS.files} files`, 'too-large');
}

/** Puts entries in name order, and gives the refusal for each name that two have. */
export function sortEntries(shown: string, entries: Entry[]): Fault[] {
  entries.sort((a, b) => compareText(a.name, b.name));
  return entries
    .filter((entry, index) => entry.name === entries[index - 1]?.name)
    .map(({ name }) => ({
      name,
      error: refusal(join(shown, dirname(name)), `it has two files named ${basename(name)}`),
    }));
}

/** Of things in name order, those under a folder, which ends in a slash or is empty. */
export function entriesUnder<Named extends { name: string }>(entries: Named[], folder: string): Named[] {
  const start = countBefore(entries, ({ name }) => name < folder);
  const end = countBefore(entries, ({ name }) => name < folder || name.startsWith(folder));
  return entries.slice(start, end);
}

export const bytesIn = ({ entries }: Source) => entries.reduce((sum, { size }) => sum + size, 0);

/** The same files, named from a folder within. */
export function rootedAt(source: Source, root: string): Source {
  if (root === '') return { path: source.path, entries: source.entries };
  const entries = entriesUnder(source.entries, root).map((each) => ({ ...each, name: each.name.slice(root.length) }));
  return { path: source.path, entries };
}

/** The folders that hold a path, from the root down: `a/b/c` lies in the root, `a/` and `a/b/`. */
export function foldersAbove(path: string): string[] {
  const folders = [''];
  for (let cut = path.indexOf('/'); cut >= 0; cut = path.indexOf('/', cut + 1)) folders.push(path.slice(0, cut + 1));
  return folders;
}

/** The folder that holds a file or a folder. */
export const parentOf = (path: string) => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1);

/** The folders that hold a file at one of these paths. */
export function foldersWith(files: Files, ...paths: string[]): string[] {
  const names = [...files.sizes.keys()];
  const folders = paths.flatMap((path) =>
    names.filter((name) => name === path || name.endsWith(`/${path}`)).map((name) => name.slice(0, -path.length)),
  );
  return [...new Set(folders)];
}
