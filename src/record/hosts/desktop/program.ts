// Runs a game in a sandbox. An agent at its keyboard can do whatever the game can, through a file dialog for one.
import { createReadStream, existsSync, lstatSync } from 'node:fs';
import { constants } from 'node:os';
import { delimiter, join } from 'node:path';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import type { DesktopRules } from '../../../model/desktop.js';
import { type ExitStatus, startChild } from '../../../system/child.js';
import { findProgram } from '../../../system/programs.js';
import { causeOf } from '../../../system/user-file.js';
import type { XServer } from '../../../system/x11-server.js';
import { maskArgs, mountArgs, privateEntries } from '../../agent/mounts.js';
import { pathsOfProgram } from '../../agent/readable.js';
import { AS_PLAYER, canChangeUser, requireBubblewrap } from './needs.js';

const HOME = '/home/player';
const OUTPUT = 'output.log';
const PATH = '/usr/local/bin:/usr/bin:/bin:/usr/local/games:/usr/games';
/** A link in a game's About box would open a browser, which can save any text as any file of the home. */
const OTHER_PROGRAMS = ['/usr/share/applications', '/usr/local/share/applications'];
const LAST_BYTES = 1000;
/** Bubblewrap exits with this plus the number of the signal that ended the game. */
const BY_SIGNAL = 128;

/** The same on every machine: no sound, no graphics card, no browser, and nothing of the recorder's. */
const ENVIRONMENT = {
  HOME,
  PATH,
  USER: 'player',
  LANG: 'C.UTF-8',
  XDG_RUNTIME_DIR: '/tmp',
  SDL_AUDIODRIVER: 'dummy',
  ALSOFT_DRIVERS: 'null',
  LIBGL_ALWAYS_SOFTWARE: '1',
  NO_AT_BRIDGE: '1',
  BROWSER: 'true',
};

export interface GameExit {
  /** Such as "exited with code 1". */
  how: string;
  wasKilled: boolean;
}

export interface GameProgram {
  exit: Promise<GameExit>;
  /** Reaches the game and all that it started. */
  signal(name: NodeJS.Signals): void;
  /** The last line that it printed. */
  lastWords(): Promise<string>;
  /** Gives it `graceMs` to exit by itself, and then kills it. */
  stop(graceMs?: number): Promise<unknown>;
}

export interface GameJob {
  command: readonly string[];
  rules: DesktopRules;
  home: string;
  server: XServer;
  secrets: readonly string[];
}

function describeExit(status: ExitStatus): GameExit {
  if (status instanceof Error) return { how: `could not be run (${causeOf(status)})`, wasKilled: false };
  const signal = Object.entries(constants.signals).find(([name, n]) => name === status || BY_SIGNAL + n === status);
  return { how: signal ? `was killed by ${signal[0]}` : `exited with code ${status}`, wasKilled: signal !== undefined };
}

function sandboxArgs(program: string, { rules, home, server, secrets }: GameJob): string[] {
  const readable = [...pathsOfProgram(program), ...(rules.desktop?.read ?? [])];
  const { args: mounts, rebuilt } = mountArgs({ readable, hidden: [...secrets] });
  const env = { ...ENVIRONMENT, ...rules.desktop?.env, ...server.env };
  return [
    // It keeps this machine's shared memory, through which it hands its pictures to the X server.
    ...['--unshare-user-try', '--unshare-net', '--unshare-pid', '--unshare-uts', '--hostname', 'localhost'],
    ...(process.getuid?.() === 0 && canChangeUser() ? AS_PLAYER : []),
    ...['--die-with-parent', '--new-session', '--cap-drop', 'ALL', '--info-fd', '3'],
    ...['--proc', '/proc', '--dev', '/dev', '--tmpfs', '/tmp'],
    ...mounts,
    ...maskArgs(privateEntries('/etc')),
    ...maskArgs(OTHER_PROGRAMS.filter(existsSync).map((path) => ({ path, isFolder: true }))),
    ...server.paths.flatMap((path) => ['--ro-bind', path, path]),
    ...['--bind', home, HOME, '--chdir', HOME],
    ...[...rebuilt, '/'].flatMap((folder) => ['--remount-ro', folder]),
    ...Object.entries(env).flatMap((variable) => ['--setenv', ...variable]),
  ];
}

/** The game could have put a link to any file of this machine in its place. */
async function endOfOutput(home: string): Promise<string> {
  const stats = lstatSync(join(home, OUTPUT), { throwIfNoEntry: false });
  if (!stats?.isFile()) return '';
  return text(createReadStream(join(home, OUTPUT), { start: Math.max(0, stats.size - LAST_BYTES) }));
}

/** Undefined where there is no such program. It cannot outlive this thread. */
export async function startGame(job: GameJob): Promise<GameProgram | undefined> {
  const [word = '', ...rest] = job.command;
  const program = findProgram(word, [process.env.PATH, PATH].join(delimiter));
  if (!program) return undefined;
  const logged = ['/bin/sh', '-c', `exec "$@" >>${OUTPUT} 2>&1`, 'sh', program, ...rest];
  const child = startChild(requireBubblewrap(), [...sandboxArgs(program, job), '--', ...logged], {
    env: {},
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    mayDaemonise: true,
  });
  const [, , errors, info] = child.process.stdio as [null, null, Readable, Readable, undefined];
  const refusal = text(errors).catch(() => '');
  // The sandbox's first process leads the game's group, and ignores every signal that could be caught.
  const leader = Number(/"child-pid": (\d+)/.exec(await text(info).catch(() => ''))?.[1]);
  return {
    exit: child.exit.then(describeExit),
    signal(name) {
      try {
        if (child.status === undefined) process.kill(-leader, name);
      } catch {
        // It has just gone.
      }
    },
    lastWords: async () => ((await refusal) || (await endOfOutput(job.home))).trim().split('\n').at(-1) ?? '',
    stop: (graceMs) => child.stop(graceMs),
  };
}
