import { readFileSync, readlinkSync } from 'node:fs';
import { errnoOf } from '../model/errors.js';

/** Tells one process from every other. An id alone does not: each new container gives out the same ones. */
export interface ProcessMark {
  pid: number;
  /** The namespace in which the id means this process, and the tick at which it started. Both are empty off Linux. */
  namespace: string;
  startedAt: string;
}

const START_FIELD = 19;

function orEmpty(read: () => string | undefined): string {
  try {
    return read() ?? '';
  } catch {
    return '';
  }
}

function startOf(pid: number): string {
  return orEmpty(() => {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8');
    return stat.slice(stat.lastIndexOf(')') + 2).split(' ')[START_FIELD];
  });
}

let own: ProcessMark | undefined;

export function ownMark(): ProcessMark {
  const { pid } = process;
  own ??= {
    pid,
    namespace: orEmpty(() => /\d+/.exec(readlinkSync('/proc/self/ns/pid'))?.[0]),
    startedAt: startOf(pid),
  };
  return own;
}

/** Undefined for a process of another container, which cannot be seen from here. */
export function isRunning({ pid, namespace, startedAt }: ProcessMark): boolean | undefined {
  if (namespace !== '' && namespace !== ownMark().namespace) return undefined;
  if (pid === process.pid) return startedAt === ownMark().startedAt;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (errnoOf(error) !== 'EPERM') return false;
  }
  const now = startOf(pid);
  return startedAt === '' || now === '' || now === startedAt;
}
