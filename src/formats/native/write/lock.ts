import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync, utimes } from 'node:fs';
import { uptime } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf, hexOf } from '../../../model/digest.js';
import { errnoOf, UsageError } from '../../../model/errors.js';
import { WORK_FOLDER } from '../../../store/source.js';
import { isRunning, ownMark } from '../../../system/process-mark.js';
import { cannotWrite, makeFolder } from '../../../system/write-whole.js';
import { RUN_SEAL } from '../layout.js';

/** The sole right to write one part of a run. It lapses when its process dies. */
export interface Lock {
  /** A private folder on the run's disk, which goes with the lock. */
  scratch: string;
  release(): void;
}

/** A holder touches its claim this often, for the sake of processes in other containers, which cannot see it run. */
const HEARTBEAT_MS = 500;
const SILENCE_MS = 5000;

/** `unseen` is a holder in another container that has not been silent for long, nor been heard yet. */
type Holder = 'alive' | 'unseen' | 'dead';

/** When each claim had been touched as a contender first saw it. */
type Touches = Map<string, number>;

function holderOf(path: string, first: Touches): Holder {
  const touchedAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const bootedAt = Date.now() - uptime() * 1000;
  if (touchedAt < bootedAt - SILENCE_MS) return 'dead';
  const [, , pid, , namespace = '', startedAt = ''] = basename(path).split('.');
  const runs = isRunning({ pid: Number(pid), namespace, startedAt });
  if (runs !== undefined) return runs ? 'alive' : 'dead';
  if (Date.now() - touchedAt >= SILENCE_MS) return 'dead';
  if (!first.has(path)) first.set(path, touchedAt);
  return first.get(path) === touchedAt ? 'unseen' : 'alive';
}

/** False where the last writer removed the work folder just as this one entered it. */
function makeClaim(run: string, claim: string): boolean {
  try {
    makeFolder(run);
    mkdirSync(dirname(claim));
  } catch (error) {
    if (errnoOf(error) !== 'EEXIST' || !statSync(run, { throwIfNoEntry: false })?.isDirectory()) {
      throw cannotWrite(run, error);
    }
  }
  try {
    mkdirSync(claim);
    return true;
  } catch (error) {
    if (errnoOf(error) === 'ENOENT') return false;
    throw cannotWrite(run, error);
  }
}

/** Each contender leaves its mark and then looks for others, so two can never both win. */
function tryLock(run: string, what: string, first: Touches): Lock | Holder {
  const work = join(run, WORK_FOLDER);
  const subject = hexOf(digestOf(what)).slice(0, 16);
  const { pid, namespace, startedAt } = ownMark();
  const own = ['claim', subject, pid, randomBytes(4).toString('hex'), namespace, startedAt].filter(Boolean).join('.');
  const scratch = join(work, own);
  if (!makeClaim(run, scratch)) return 'alive';
  const heartbeat = setInterval(() => utimes(scratch, new Date(), new Date(), () => {}), HEARTBEAT_MS).unref();
  const release = () => {
    clearInterval(heartbeat);
    rmSync(scratch, { recursive: true, force: true });
    try {
      rmdirSync(work);
    } catch {
      // Another writer is still at work there.
    }
  };
  let rival: Holder | undefined;
  for (const name of readdirSync(work)) {
    const [kind, theirs] = name.split('.');
    if (kind !== 'claim' || name === own) continue;
    const holder = holderOf(join(work, name), first);
    if (holder === 'dead') rmSync(join(work, name), { recursive: true, force: true });
    else if (theirs === subject) rival = holder;
  }
  if (!rival) return { scratch, release };
  release();
  return rival;
}

/** @throws UsageError when a living process keeps its lock on `what` for longer than `patienceMs`. */
export async function lock(run: string, what: string, patienceMs: number): Promise<Lock> {
  const deadline = performance.now() + patienceMs;
  const first: Touches = new Map();
  for (let tries = 1; ; tries++) {
    const won = tryLock(run, what, first);
    if (typeof won === 'object') return won;
    if (tries > 5 && performance.now() > deadline + (won === 'unseen' ? SILENCE_MS + HEARTBEAT_MS : 0)) {
      throw new UsageError(`Another process is writing ${what} in ${run}.`, {
        code: 'conflict',
        hint: 'Wait for it to end, or stop it.',
      });
    }
    await sleep(2 + Math.random() * 20);
  }
}

const RUN_PATIENCE_MS = 120_000;

/** A file or folder that is whole, and about to take its place. If a crash comes first, the next writer moves it. */
export const readyPath = (run: string, name: string) => join(run, WORK_FOLDER, `ready.${name}`);

export function moveReady(run: string): void {
  for (const ready of readdirSync(join(run, WORK_FOLDER)).filter((name) => name.startsWith('ready.'))) {
    const name = ready.slice('ready.'.length);
    if (existsSync(join(run, name))) rmSync(readyPath(run, name), { recursive: true });
    else renameSync(readyPath(run, name), join(run, name));
  }
}

/** Does one step that changes the run as a whole, while no other writer does. */
export async function holdingRun<T>(folder: string, work: (scratch: string) => T): Promise<T> {
  const held = await lock(folder, RUN_SEAL, RUN_PATIENCE_MS);
  try {
    return work(held.scratch);
  } finally {
    held.release();
  }
}
