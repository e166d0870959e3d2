import { existsSync, readdirSync, readFileSync, renameSync, rmdirSync, rmSync, writeFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { setImmediate } from 'node:timers/promises';
import pLimit from 'p-limit';
import { onExit } from 'signal-exit';
import { errnoOf, messageOf, UsageError } from '../model/errors.js';
import { type SiteManifest, validate } from '../model/generated/site.js';
import { formatJson, parseJson } from '../model/json.js';
import { WORK_FOLDER } from '../store/source.js';
import { cannotWrite, makeFolder, writeWhole } from '../system/write-whole.js';

const MANIFEST = '.tickproof-site.json';
/** Node has four threads for files, and reading evidence needs some. */
const FLUSHES_AT_ONCE = 2;

/** How many files. */
export interface SiteChanges {
  written: number;
  unchanged: number;
  removed: number;
}

/** A site's next version. Nothing that a visitor can reach changes before `commit`. Close it after use. */
export interface SiteFolder {
  put(path: string, text: string): Promise<void>;
  /**
   * For a file that is slow to make. `stamp` is a digest of all that goes into it, and the last version stays if that
   * is the same. `write` fills the path that it is given, or says that it cannot. Gives whether the site has the file.
   */
  make(path: string, stamp: string, write: (file: string) => Promise<boolean>): Promise<boolean>;
  /** What the work gave last time for this stamp, or else what it gives now. */
  recall(stamp: string, work: () => Promise<string>): Promise<string>;
  commit(): Promise<SiteChanges>;
  close(): void;
}

function readManifest(file: string): Pick<SiteManifest, 'files' | 'answers'> {
  if (!existsSync(file)) return { files: {}, answers: {} };
  return parseJson(readFileSync(file), validate, file);
}

function isRunning(pid: number): boolean {
  try {
    return pid > 0 && pid !== process.pid && process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Makes this process's folder for unfinished files, which is also its claim on the site. */
function claim(folder: string): string {
  const work = join(folder, WORK_FOLDER);
  const own = join(work, String(process.pid));
  rmSync(own, { recursive: true, force: true });
  makeFolder(own);
  for (const other of readdirSync(work).filter((name) => name !== String(process.pid))) {
    if (isRunning(Number(other))) {
      rmdirSync(own);
      throw new UsageError(`Process ${other} is publishing to ${folder}.`, {
        code: 'conflict',
        hint: `Wait for it. If it is some other program, delete ${work}.`,
      });
    }
    rmSync(join(work, other), { recursive: true, force: true });
  }
  return own;
}

async function flush(path: string): Promise<void> {
  const file = await open(path, 'r+');
  await file.sync().finally(() => file.close());
}

function removeIfEmpty(folder: string): void {
  if (existsSync(folder) && readdirSync(folder).length === 0) rmdirSync(folder);
}

/** Files that it did not write, such as `CNAME` or `.git`, are never touched. @throws UsageError */
export function openSiteFolder(folder: string): SiteFolder {
  function writing<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw cannotWrite(folder, error);
    }
  }
  const staging = writing(() => claim(folder));
  function discard(): void {
    rmSync(staging, { recursive: true, force: true });
    removeIfEmpty(dirname(staging));
  }
  let before: ReturnType<typeof readManifest>;
  try {
    before = readManifest(join(folder, MANIFEST));
  } catch (error) {
    discard();
    const hint = 'Publish to an empty folder.';
    throw new UsageError(`Cannot tell which files are the site's. ${messageOf(error)}`, { hint, cause: error });
  }
  const forget = onExit(discard);
  const owned = new Map(Object.entries(before.files));
  const files = new Map<string, string | null>();
  const answers: SiteManifest['answers'] = {};
  const staged = new Map<string, string>();

  function stagingFor(path: string): string {
    if (!owned.has(path) && existsSync(join(folder, path)))
      throw new UsageError(`${join(folder, path)} is there already, and is not part of a site that tickproof wrote.`, {
        code: 'conflict',
        hint: (option) => `Move it away, or choose another ${option('site')}.`,
      });
    return join(staging, String(staged.size));
  }

  // Waiting for the disk took as long as making the files, so it goes on meanwhile.
  const flushing = pLimit(FLUSHES_AT_ONCE);
  const flushes: Promise<unknown>[] = [];
  function stage(path: string, file: string): void {
    staged.set(path, file);
    flushes.push(flushing(flush, file).catch((error: unknown) => error));
  }

  function writeManifest(listed: Iterable<[string, string | null]>): void {
    const file = join(folder, MANIFEST);
    const text = formatJson({ format: 'tickproof-site/1', files: Object.fromEntries(listed), answers });
    if (!existsSync(file) || readFileSync(file, 'utf8') !== text) writeWhole(file, text, { scratch: staging });
  }

  // New files come first, since nothing links to them yet, and old ones go last, when nothing does any more.
  // So even a power cut in here leaves whole pages and no dead link, and the next publishing finishes the job.
  function commit(): SiteChanges {
    const stale = [...owned.keys()].filter((path) => !files.has(path));
    writeManifest([...owned, ...[...staged.keys()].map((path): [string, null] => [path, null])]);
    const isThere = (path: string) => Number(existsSync(join(folder, path)));
    const moves = [...staged].map(([path, file]) => ({ path, file, turn: isThere(path) }));
    for (const { path } of moves) makeFolder(dirname(join(folder, path)));
    for (const { path, file } of moves.sort((a, b) => a.turn - b.turn)) renameSync(file, join(folder, path));
    for (const path of stale) {
      rmSync(join(folder, path), { force: true });
      for (let above = dirname(path); above !== '.'; above = dirname(above)) removeIfEmpty(join(folder, above));
    }
    writeManifest(files);
    return { written: staged.size, unchanged: files.size - staged.size, removed: stale.length };
  }

  return {
    async put(path, text) {
      // A signal is heard only between turns of the event loop.
      await setImmediate();
      files.set(path, null);
      const target = join(folder, path);
      writing(() => {
        if (existsSync(target) && readFileSync(target, 'utf8') === text) return;
        const file = stagingFor(path);
        writeFileSync(file, text);
        stage(path, file);
      });
    },
    async make(path, stamp, write) {
      await setImmediate();
      if (owned.get(path) !== stamp || !existsSync(join(folder, path))) {
        const file = stagingFor(path);
        const made = await write(file).catch((error: unknown) => Promise.reject(cannotWrite(folder, error)));
        if (!made) return false;
        stage(path, file);
      }
      files.set(path, stamp);
      return true;
    },
    async recall(stamp, work) {
      answers[stamp] ??= before.answers[stamp] ?? (await work());
      return answers[stamp];
    },
    async commit() {
      const failure = (await Promise.all(flushes)).find(Boolean);
      if (failure) throw cannotWrite(folder, failure);
      return writing(commit);
    },
    close() {
      flushing.clearQueue();
      forget();
      discard();
    },
  };
}
