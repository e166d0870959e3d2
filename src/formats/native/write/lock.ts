import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, renameSync, rmdirSync, rmSync, statSync } from 'node:fs';
import { uptime } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { digestOf, hexOf } from '../../../model/digest.js';
import { errnoOf, UsageError } from '../../../model/errors.js';
import { WORK_FOLDER } from '../../../store/source.js';
import { cannotWrite } from '../../../system/write-whole.js';
import { RUN_SEAL } from '../layout.js';

/** The sole right to write one part of a run. It lapses when its process dies. */
export interface Lock {
  /** A private folder on the run's disk, which goes with the lock. */
  scratch: string;
  release(): void;
}

function isAlive(path: string, pid: number): boolean {
  const madeAt = statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const bootedAt = Date.now() - uptime() * 1000;
  if (madeAt < bootedAt - 5000) return false;
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errnoOf(error) === 'EPERM';
  }
}

/** Each contender leaves its mark and then looks for others, so two can never both win. */
function tryLock(run: string, what: string): Lock | null {
  const work = join(run, WORK_FOLDER);
  const subject = hexOf(digestOf(what)).slice(0, 16);
  const own = `claim.${subject}.${process.pid}.${randomBytes(4).toString('hex')}`;
  const scratch = join(work, own);
  const release = () => {
    rmSync(scratch, { recursive: true, force: true });
    try {
      rmdirSync(work);
    } catch {
      // Another writer is still at work there.
    }
  };
  try {
    mkdirSync(scratch, { recursive: true });
  } catch (error) {
    // The last writer may have removed the work folder just as this one entered it.
    if (errnoOf(error) === 'ENOENT') return null;
    throw cannotWrite(run, error);
  }
  let contested = false;
  for (const name of readdirSync(work)) {
    const [kind, theirs, pid] = name.split('.');
    if (kind !== 'claim' || name === own) continue;
    if (!isAlive(join(work, name), Number(pid))) rmSync(join(work, name), { recursive: true, force: true });
    else if (theirs === subject) contested = true;
  }
  if (!contested) return { scratch, release };
  release();
  return null;
}

/** @throws UsageError when a living process keeps its lock on `what` for longer than `patienceMs`. */
export async function lock(run: string, what: string, patienceMs: number): Promise<Lock> {
  const deadline = performance.now() + patienceMs;
  for (let tries = 1; ; tries++) {
    const won = tryLock(run, what);
    if (won) return won;
    if (tries > 5 && performance.now() > deadline) {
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
