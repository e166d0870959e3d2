import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { groupBy } from '../model/collections.js';
import { IS_WINDOWS } from './platform.js';

/** A command that ends what a daemon runs for a child, such as a container, which no signal to the child reaches. */
export interface Cleanup {
  program: string;
  args: string[];
  env: NodeJS.ProcessEnv;
}

/** A child process and all that it starts, as plain data. */
export interface Family {
  /** An entry of the child's environment, `NAME=value`. It finds those that left the session and lost their parent. */
  mark: string;
  /** The child, which leads a session of its own. Unknown until it has started. */
  leader?: number;
  /** Temporary folders or files that go with it. */
  scratch?: string | string[];
  cleanup?: Cleanup;
}

/** Processes can fork while they are being killed, so the search is made again. */
const ROUNDS = 100;
const CLEANUP_MS = 20_000;

/** Empty for a process that has gone, or that belongs to someone else. */
function readProc(pid: number, file: 'stat' | 'environ'): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

/** Linux only. Elsewhere there are none, and only the leader's process group is killed. */
function livingProcesses(): { pid: number; parent: number; session: number }[] {
  const pids = process.platform === 'linux' ? readdirSync('/proc').map(Number).filter(Number.isInteger) : [];
  return pids.flatMap((pid) => {
    const stat = readProc(pid, 'stat');
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return session === undefined || state === 'Z' ? [] : { pid, parent: Number(parent), session: Number(session) };
  });
}

function findMembers({ leader, mark }: Family): number[] {
  const living = livingProcesses();
  const children = groupBy(living, ({ parent }) => parent);
  const members = new Set(
    living.filter(({ pid, session }) => session === leader || readProc(pid, 'environ').split('\0').includes(mark)),
  );
  for (const { pid } of members) for (const child of children.get(pid) ?? []) members.add(child);
  return [...members].map(({ pid }) => pid);
}

function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

export function killGroup({ leader }: Family): void {
  if (leader === undefined) return;
  if (IS_WINDOWS) spawnSync('taskkill', ['/pid', `${leader}`, '/t', '/f'], { stdio: 'ignore', windowsHide: true });
  kill(IS_WINDOWS ? leader : -leader);
}

/** Kills the process group, and also whatever has left it. */
export async function killFamily(family: Family): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const members = findMembers(family);
    killGroup(family);
    if (members.filter(kill).length === 0) return;
    await sleep(5);
  }
}

/** It blocks, so that it is also done when the process is on its way out. */
export function cleanUp({ cleanup }: Family): void {
  if (cleanup) spawnSync(cleanup.program, cleanup.args, { env: cleanup.env, stdio: 'ignore', timeout: CLEANUP_MS });
}

export function removeScratch({ scratch = [] }: Family): void {
  for (const path of [scratch].flat()) rmSync(path, { recursive: true, force: true });
}
