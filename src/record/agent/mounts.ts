// Turns what an agent may read, and what it may not, into bubblewrap's arguments.
//
// A folder that holds a secret is not mounted and then masked: a mask falls off when its file is replaced, and a run
// that begins beside it later would show. It is rebuilt, entry by entry, without the secret.
import { closeSync, type Dirent, existsSync, lstatSync, openSync, readdirSync, readlinkSync, readSync } from 'node:fs';
import { homedir, tmpdir } from 'node:os';
import { basename, dirname, join, resolve } from 'node:path';
import { RunWriter } from '../../formats/native/write/run-writer.js';
import { realPath } from '../../system/paths.js';
import { OUTPUT_SUFFIX } from './output.js';

/** Absolute paths. What is hidden stays so, even where it is also readable. */
export interface View {
  readable: string[];
  hidden: string[];
}

const SECRET_START = /PRIVATE KEY-----\s|"tickproof-rubric\/\d+"/;
const SECRET_START_BYTES = 1024;
/** Enough for any `.env` or file of settings. */
const SETTINGS_BYTES = 64 * 1024;
/** Another episode's, with its ledger and its connection. */
const SCRATCH = /^tickproof-[a-zA-Z0-9]{6}$/;
const SCRIPT_ENDING = /\.(py|[cm]?[jt]s|sh|md)$/;

const liesIn = (path: string, folder: string) => path === folder || path.startsWith(join(folder, '/'));
const outermostFirst = (paths: Iterable<string>) => [...new Set(paths)].sort((a, b) => a.length - b.length);

/** What cannot be read here cannot be read by the agent either. */
function orNothing<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function startOf(file: string, bytes: number): string {
  const start = Buffer.alloc(bytes);
  const descriptor = openSync(file, 'r');
  try {
    return start.toString('latin1', 0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** Other keys, rubrics and runs tend to lie beside this run's, and a repository's history may hold any of them. */
function looksPrivate(folder: string, entry: Dirent, apiKeys: readonly string[]): boolean {
  const path = join(folder, entry.name);
  if (entry.name === '.git' || (entry.name.startsWith('.') && folder === realPath(homedir()))) return true;
  if (entry.isDirectory())
    return (
      entry.name.endsWith(OUTPUT_SUFFIX) ||
      (folder === realPath(tmpdir()) && SCRATCH.test(entry.name)) ||
      RunWriter.exists(path)
    );
  if (!entry.isFile()) return !entry.isSymbolicLink();
  const start = orNothing(() => startOf(path, apiKeys.length > 0 ? SETTINGS_BYTES : SECRET_START_BYTES)) ?? '';
  if (apiKeys.some((key) => start.includes(key))) return true;
  return !SCRIPT_ENDING.test(entry.name) && SECRET_START.test(start.slice(0, SECRET_START_BYTES));
}

/** Each link that is followed on the way to a path, by its own real place. */
function linksTo(path: string): string[] {
  if (path === dirname(path)) return [];
  const place = join(realPath(dirname(path)), basename(path));
  const own = lstatSync(place).isSymbolicLink()
    ? [place, ...linksTo(resolve(dirname(place), readlinkSync(place)))]
    : [];
  return [...linksTo(dirname(path)), ...own];
}

/** `rebuilt` lists the folders that must be made read-only once everything is in place. */
export function mountArgs(view: View, apiKeys: readonly string[] = []): { args: string[]; rebuilt: string[] } {
  const hidden = view.hidden.map(realPath);
  const present = view.readable.filter((path) => existsSync(path));
  const toRebuild = outermostFirst([...hidden.map(dirname), ...[process.cwd(), homedir(), tmpdir()].map(realPath)]);
  const args: string[] = [];
  const rebuilt: string[] = [];
  /** Whether the agent sees each path that has been dealt with, and so what lies in it. */
  const seen = new Map<string, boolean>();
  const isSeen = (path: string): boolean => seen.get(path) ?? (path !== dirname(path) && isSeen(dirname(path)));

  function rebuild(folder: string): void {
    args.push('--tmpfs', folder);
    rebuilt.push(folder);
    for (const entry of orNothing(() => readdirSync(folder, { withFileTypes: true })) ?? []) {
      const path = join(folder, entry.name);
      if (hidden.includes(path) || looksPrivate(folder, entry, apiKeys)) seen.set(path, false);
      else if (entry.isSymbolicLink()) args.push('--symlink', readlinkSync(path), path);
      else show(path);
    }
  }

  function show(path: string): void {
    const inner = toRebuild.filter((folder) => liesIn(folder, path) && existsSync(folder));
    if (!inner.includes(path)) args.push('--ro-bind-try', path, path);
    for (const folder of inner) if (!inner.some((other) => other !== folder && liesIn(folder, other))) rebuild(folder);
  }

  const links = new Set(present.flatMap(linksTo));
  for (const path of outermostFirst([...present.map(realPath), ...links])) {
    if (isSeen(path) || hidden.some((secret) => liesIn(path, secret))) continue;
    seen.set(path, true);
    if (links.has(path)) args.push('--symlink', readlinkSync(path), path);
    else show(path);
  }
  return { args, rebuilt };
}

/** The entries under a folder that not every user may read. The agent runs as the referee's user, who may be root. */
export function privateEntries(folder: string): { path: string; isFolder: boolean }[] {
  return (orNothing(() => readdirSync(folder)) ?? []).flatMap((name) => {
    const path = join(folder, name);
    const stats = orNothing(() => lstatSync(path));
    if (stats && (stats.mode & 0o004) === 0) return { path, isFolder: stats.isDirectory() };
    return stats?.isDirectory() ? privateEntries(path) : [];
  });
}

export function maskArgs(entries: ReturnType<typeof privateEntries>): string[] {
  return entries.flatMap(({ path, isFolder }) => (isFolder ? ['--tmpfs', path] : ['--ro-bind', '/dev/null', path]));
}
