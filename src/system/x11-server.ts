import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import type { Readable } from 'node:stream';
import { UsageError } from '../model/errors.js';
import type { Size } from '../model/region.js';
import { type ExitStatus, startChild } from './child.js';
import { findProgram } from './programs.js';
import { makeScratch } from './scratch.js';
import { causeOf } from './user-file.js';
import { within } from './within.js';
import { ANY_HOST, COOKIE, socketOf } from './x11.js';

/** An X server of one episode's own. */
export interface XServer {
  /** All that a client needs in its environment. */
  env: { DISPLAY: string; XAUTHORITY: string };
  /** The files that a client in a sandbox must see. */
  paths: string[];
  /** Settles when it has gone, with words for how. */
  exited: Promise<string>;
  stop(): Promise<void>;
}

export interface XServerOptions extends Size {
  /** Leaves out the abstract socket. A sandbox refuses it, and clients would not go on to try the file. */
  forSandbox?: boolean;
  /** Lets clients pass pictures through shared memory. Never for a display that an agent reaches. */
  sharedMemory?: boolean;
}

/** Far from the low numbers of desktops, which Xvfb's own search would try first. */
const NUMBERS = [1000, 50_000] as const;
const START_MS = 60_000;
const TRIES = 3;
const THIS_HOST = 256;

/** @throws UsageError */
export function requireXvfb(): string {
  const program = findProgram('Xvfb');
  if (program) return program;
  const hint = 'Install it: the package is xvfb on Debian and Ubuntu, and xorg-x11-server-Xvfb on Fedora.';
  throw new UsageError('An X display needs Xvfb, which is not on the PATH.', { code: 'unavailable', hint });
}

function authorityFor(number: number): Buffer {
  const cookie = randomBytes(16);
  const short = (value: number) => Buffer.from([value >> 8, value & 0xff]);
  const entry = (family: number, host: string) => {
    const fields = [...[host, `${number}`, COOKIE].map((text) => Buffer.from(text)), cookie];
    return [short(family), ...fields.flatMap((field) => [short(field.length), field])];
  };
  // python-xlib knows no wildcard.
  return Buffer.concat([...entry(THIS_HOST, hostname()), ...entry(ANY_HOST, '')]);
}

function freeNumber(): number {
  for (;;) {
    const number = randomInt(...NUMBERS);
    if (!existsSync(socketOf(number)) && !existsSync(`/tmp/.X${number}-lock`)) return number;
  }
}

function describeExit(status: ExitStatus, said: string): string {
  if (status instanceof Error) return causeOf(status);
  if (typeof status === 'string') return `Xvfb was killed by ${status}`;
  const words = said.replaceAll('(EE)', '').replace(/\s+/g, ' ').trim();
  return `Xvfb exited with code ${status}${words && `, and said "${words}"`}`;
}

/** Gives why it did not start, if so. */
async function tryXvfb(program: string, options: XServerOptions): Promise<XServer | string> {
  const { width, height, forSandbox, sharedMemory } = options;
  const number = freeNumber();
  const scratch = makeScratch();
  const authority = join(scratch.path, 'Xauthority');
  // A container may run as any user. The folder around the file keeps this machine's users out.
  writeFileSync(authority, authorityFor(number), { mode: 0o644 });
  const args = [
    ...[`:${number}`, '-screen', '0', `${width}x${height}x24`, '-displayfd', '3', '-noreset'],
    ...['-auth', authority, '-nolisten', 'tcp'],
    // Shared memory would let a client in a sandbox have the server read and write segments outside it.
    ...(sharedMemory ? [] : ['-extension', 'MIT-SHM']),
    ...(forSandbox ? ['-nolisten', 'local'] : []),
    // No auto-repeat, and no screen saver.
    ...['-r', '-s', '0'],
  ];
  const child = startChild(program, args, {
    env: { PATH: process.env.PATH },
    stdio: ['ignore', 'ignore', 'pipe', 'pipe'],
    scratch: [scratch.path, socketOf(number)],
  });
  const [, , errors, ready] = child.process.stdio as [null, null, Readable, Readable, undefined];
  let said = '';
  errors.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-400);
  });
  const exited = child.exit.then((status) => describeExit(status, said)).finally(scratch.remove);
  async function stop(): Promise<void> {
    await child.stop();
    await exited;
  }

  const outcome = await within(START_MS, Promise.race([once(ready, 'data').catch(() => exited), exited]));
  if (Array.isArray(outcome)) {
    return {
      env: { DISPLAY: `:${number}`, XAUTHORITY: authority },
      paths: [socketOf(number), authority],
      exited,
      stop,
    };
  }
  await stop();
  return outcome ?? `Xvfb was not ready within ${START_MS / 1000} s`;
}

/** Starts a display that cannot outlive this thread, and admits only those who can read its cookie. @throws UsageError */
export async function startXvfb(options: XServerOptions): Promise<XServer> {
  const program = requireXvfb();
  // Another server may take a number between the look and the start.
  for (let tries = 1; ; tries++) {
    const started = await tryXvfb(program, options);
    if (typeof started !== 'string') return started;
    if (tries === TRIES) throw new UsageError(`Cannot start an X display: ${started}.`, { code: 'unavailable' });
  }
}
