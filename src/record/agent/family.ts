import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Processes can fork while they are being killed, so the search is made again. */
const ROUNDS = 100;

/** Empty for a process that has gone, or that belongs to someone else. */
function about(pid: string, what: 'stat' | 'environ'): string {
  try {
    return readFileSync(`/proc/${pid}/${what}`, 'utf8');
  } catch {
    return '';
  }
}

/** The living processes in the leader's session or with its mark, and all their descendants. Linux only. */
function familyOf(leader: number, mark: string): number[] {
  const family = new Set<number>();
  const children = new Map<number, number[]>();
  for (const name of process.platform === 'linux' ? readdirSync('/proc').filter((each) => /^\d+$/.test(each)) : []) {
    const stat = about(name, 'stat');
    const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    if (session === undefined || state === 'Z') continue;
    children.set(Number(parent), [...(children.get(Number(parent)) ?? []), Number(name)]);
    if (Number(session) === leader || about(name, 'environ').split('\0').includes(mark)) family.add(Number(name));
  }
  for (const pid of family) for (const child of children.get(pid) ?? []) family.add(child);
  return [...family];
}

function kill(pid: number): boolean {
  try {
    return process.kill(pid, 'SIGKILL');
  } catch {
    return false;
  }
}

/**
 * Kills a session's leader and all that it started. `mark` is an entry of its environment, `NAME=value`, that no
 * other process has. It finds those that left the session and lost their parent.
 */
export async function killFamily(leader: number, mark: string): Promise<void> {
  for (let round = 0; round < ROUNDS; round++) {
    const family = familyOf(leader, mark);
    kill(-leader);
    if (family.filter(kill).length === 0) return;
    await sleep(5);
  }
}
