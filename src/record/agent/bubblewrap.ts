import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { UsageError, type Wording } from '../../model/errors.js';
import { realPath } from '../../system/paths.js';
import { findProgram } from '../../system/programs.js';
import type { Invocation, SandboxJob } from './invocation.js';
import { landlockVersion, SHUTS, underLandlock } from './landlock.js';
import { maskArgs, mountArgs, privateEntries, type View } from './mounts.js';
import { type Architecture, isFilterable, syscallFilter } from './syscall-filter.js';

export interface Bubblewrap {
  kind: 'bubblewrap';
  program: string;
  architecture: Architecture;
  /** The kernel's version of Landlock. */
  landlock: number;
  view: View;
  privateSettings: ReturnType<typeof privateEntries>;
}

export function cannotIsolate(cause: string, advice: string): UsageError {
  const hint: Wording = (option) => `${advice}, or run the agent in a container with ${option('image')}.`;
  return new UsageError(`The agent cannot be isolated: ${cause}.`, { code: 'unavailable', hint });
}

/** @throws UsageError where this machine has no bubblewrap to offer. */
export function planBubblewrap(view: View): Bubblewrap {
  const { platform, arch: architecture } = process;
  if (platform !== 'linux' || !isFilterable(architecture)) {
    throw cannotIsolate(`this is ${platform} on ${architecture}`, 'Use Linux on x64 or arm64');
  }
  const program = findProgram('bwrap');
  if (!program) throw cannotIsolate('bwrap is not on the PATH', 'Install bubblewrap');
  const privateSettings = privateEntries('/etc');
  return { kind: 'bubblewrap', program, architecture, landlock: landlockVersion(), view, privateSettings };
}

/** The files at which other processes listen now. A read-only mount does not keep anyone from connecting. */
function socketFiles(): string[] {
  const paths = readFileSync('/proc/net/unix', 'utf8').match(/(?<= )\/.*/g) ?? [];
  return [...new Set(paths)].filter((path) => existsSync(path));
}

function hasSocket(path: string): boolean {
  const stats = statSync(path);
  return stats.isDirectory()
    ? readdirSync(path, { withFileTypes: true }).some((each) => each.isSocket())
    : stats.isSocket();
}

export function inBubblewrap(sandbox: Bubblewrap, { shellArgs, env, shared, requestLog }: SandboxJob): Invocation {
  const { program, architecture, landlock, view, privateSettings } = sandbox;
  // Where Landlock cannot shut both kinds, an agent that needs no Unix socket may make none.
  const allowUnixSockets = landlock >= SHUTS.socketFiles || shared.paths.some(hasSocket);
  if (allowUnixSockets && landlock < SHUTS.abstractSockets) {
    const cause = "its connection is a Unix socket, and this system cannot keep it from other processes' sockets";
    throw cannotIsolate(cause, 'Use Linux 6.12 or later with Landlock and Perl');
  }
  const sockets = allowUnixSockets && landlock < SHUTS.socketFiles ? socketFiles() : [];
  const { args: mounts, rebuilt } = mountArgs({ ...view, hidden: [...view.hidden, ...sockets] }, shared.withheld);
  const args = [
    ...['--unshare-all', '--share-net', '--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--seccomp', '3'],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...(homedir() === '/' ? [] : ['--tmpfs', realPath(homedir())]),
    ...mounts,
    ...maskArgs(privateSettings),
    ...shared.paths.flatMap((path) => ['--ro-bind', path, path]),
    ...['--bind', requestLog, requestLog, '--dir', process.cwd(), '--chdir', process.cwd()],
    ...[...rebuilt, '/'].flatMap((folder) => ['--remount-ro', folder]),
    '--',
    ...(allowUnixSockets ? underLandlock(landlock, shared.paths) : []),
    ...['/bin/sh', ...shellArgs],
  ];
  const descriptor3 = syscallFilter(architecture, allowUnixSockets);
  return { program, args, env: { ...env, TMPDIR: '/tmp', PERL_BADLANG: '0' }, descriptor3 };
}
