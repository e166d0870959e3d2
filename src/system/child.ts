import { type ChildProcess, type IOType, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Socket } from 'node:net';
import { onExit } from 'signal-exit';
import { type Cleanup, cleanUp, type Family, killFamily, killGroup, removeScratch } from './family.js';
import { packagePath } from './home.js';
import { IS_WINDOWS } from './platform.js';
import { after, within } from './within.js';

export interface ChildOptions {
  stdio: IOType[];
  cwd?: string;
  /** The program is a line for the system's shell. */
  shell?: boolean;
  env?: NodeJS.ProcessEnv;
  /** Temporary folders or files that are removed once the child has gone. */
  scratch?: string | string[];
  /** Also kill the descendants that leave its process group, as a daemon does. It costs a search of all processes. */
  mayDaemonise?: boolean;
  /** Run once the child has gone, if it was killed. */
  cleanup?: Cleanup;
}

/** An exit code, the signal that ended it, or why it could not be started. */
export type ExitStatus = number | NodeJS.Signals | Error;

export interface Child {
  /** For its pipes, whose errors are ignored, and for signals that ask it to stop. */
  process: ChildProcess;
  /** Undefined while it runs. */
  readonly status: ExitStatus | undefined;
  /** Settles once it has gone, with all that it started. */
  exit: Promise<ExitStatus>;
  /** Gives it `graceMs` to exit by itself, and then kills it. */
  stop(graceMs?: number): Promise<ExitStatus>;
}

const MARK_VARIABLE = 'TICKPROOF_CHILD';

/**
 * Signals do not reach a worker thread, and nothing runs after SIGKILL. So each thread has a guard: a shell in a
 * session of its own, which is sent the list of running children whenever that changes. When its pipe closes, for
 * any reason, it has those on the last list killed.
 */
const GUARD = `{
  while read -r line <&3; do running=$line; done
  [ "$running" = [] ] || exec "$@" "$running"
} &`;

const REPLACE_MS = 100;

const running = new Set<Family>();
let guard: Socket | undefined;

function startGuard(): Socket | undefined {
  const args = ['-c', GUARD, 'tickproof-guard', process.execPath, packagePath('dist', 'orphans.worker.js')];
  const shell = spawn('/bin/sh', args, { env: {}, detached: true, stdio: ['ignore', 'ignore', 'ignore', 'pipe'] });
  const forget = () => {
    guard = undefined;
  };
  // A guard that is killed is replaced, or its children would outlive a `kill -9` that came next.
  const replace = () => after(REPLACE_MS, () => !guard && running.size > 0 && tellGuard()).unref();
  // Where the system is out of processes or files, the next change tries again.
  const pipe = shell.on('error', forget).stdio?.[3] as Socket | undefined;
  return pipe?.on('error', forget).on('close', forget).on('close', replace).unref();
}

function tellGuard(): void {
  // There, Node puts its children in a job, which the system ends with it.
  if (IS_WINDOWS) return;
  guard ??= startGuard();
  guard?.write(`${JSON.stringify([...running])}\n`);
}

/** Starts a program that cannot outlive this thread. The terminal's Ctrl-C does not reach it. */
export function startChild(program: string, args: readonly string[], options: ChildOptions): Child {
  const { stdio, cwd, shell, env = process.env, scratch, mayDaemonise, cleanup } = options;
  const id = randomUUID();
  const family: Family = { mark: `${MARK_VARIABLE}=${id}`, scratch, cleanup };
  const kill = async () => (mayDaemonise ? killFamily(family) : killGroup(family));
  const forgetExit = onExit(() => {
    void kill();
    cleanUp(family);
  });
  function release(): void {
    forgetExit();
    removeScratch(family);
    running.delete(family);
    tellGuard();
  }

  // The guard learns the mark first, so there is no moment at which it could not find the child.
  running.add(family);
  tellGuard();
  let child: ChildProcess;
  try {
    child = spawn(program, args, {
      stdio,
      cwd,
      shell,
      env: { ...env, [MARK_VARIABLE]: id },
      detached: !IS_WINDOWS,
      windowsHide: true,
    });
  } catch (error) {
    release();
    throw error;
  }
  family.leader = child.pid;
  tellGuard();
  for (const pipe of child.stdio ?? []) pipe?.on('error', () => {});

  let status: ExitStatus | undefined;
  const exit = new Promise<ExitStatus>((resolve) => {
    child.on('exit', (code, signal) => resolve(signal ?? code ?? 0)).on('error', resolve);
  }).then(async (ended) => {
    status = ended;
    // Windows has no group that outlasts its leader, and soon gives the id to another process.
    if (IS_WINDOWS) family.leader = undefined;
    await kill().finally(() => {
      if (typeof ended === 'string') cleanUp(family);
      release();
    });
    return ended;
  });
  return {
    process: child,
    get status() {
      return status;
    },
    exit,
    async stop(graceMs = 0) {
      if (graceMs > 0) await within(graceMs, exit);
      if (status === undefined) await kill();
      return exit;
    },
  };
}
