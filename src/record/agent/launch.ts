import { resolve } from 'node:path';
import type { PauseCause } from '../../model/generated/episode.js';
import { isWithin, realPath } from '../../system/paths.js';
import type { Bubblewrap } from './bubblewrap.js';
import type { Container } from './container.js';
import type { Shared } from './invocation.js';

/** What an agent runs in, as plain data. */
export type Sandbox = Bubblewrap | Container;

/** Why an agent's exit leaves its episode open, in place of scoring 0. */
export interface Pause {
  cause: PauseCause;
  why: string;
}

/** How to start an agent, as plain data. */
export interface Launch {
  /** A line for `/bin/sh`. */
  command: string;
  env: NodeJS.ProcessEnv;
  /** The file for its requests, alone in a temporary folder. */
  requestLog: string;
  startSeconds: number;
  sandbox: Sandbox | null;
  /** The address on which to listen for the agent, and to give it in URLs. */
  host: string;
  /** What it is given besides its connection. */
  shared: Shared[];
  /** Where its own output is kept. */
  outputFile: string | null;
  /** Set by the thread that plays, since a function cannot be sent to it. */
  onPause?(pause: Pause): void;
}

/** What an agent must not be told. */
export interface Secrets {
  run: string;
  keyFile: string | null;
  seeds: readonly string[];
}

/** These repeat the referee's own command line. */
const ECHOES = ['npm_lifecycle_script', 'npm_config_argv', 'SUDO_COMMAND', 'SSH_ORIGINAL_COMMAND'];
/** A shorter seed is not looked for in other text, where it would be there by chance. */
const TELLING_SEED_DIGITS = 6;

/** The referee's environment, where agents find their API keys, less each variable that gives a secret away. */
export function agentEnvironment(env: NodeJS.ProcessEnv, { run, keyFile, seeds }: Secrets): NodeJS.ProcessEnv {
  const paths = keyFile === null ? [run] : [run, keyFile];
  const spellings = paths.flatMap((path) => [resolve(path), realPath(path)]);
  const hidden = new Set(seeds);

  function tells(name: string, value: string): boolean {
    if (ECHOES.includes(name) || name.startsWith('TICKPROOF_')) return true;
    if (name === 'XDG_CONFIG_HOME' && keyFile !== null && isWithin(keyFile, value)) return true;
    const isSeed = (digits: string) =>
      hidden.has(digits) && (digits.length >= TELLING_SEED_DIGITS || /seed/i.test(name));
    if (value.match(/(?<![\p{L}\d])\d+(?![\p{L}\d])/gu)?.some(isSeed)) return true;
    const follows = (path: string) =>
      value
        .split(path)
        .slice(1)
        .some((rest) => !/^[\p{L}\d_.-]/u.test(rest));
    if (spellings.some(follows)) return true;
    // A bare word, such as a user's name, may be the run's name by chance.
    const words = [value, ...value.split(/[\s:=,"']+/)].filter(
      (word) => /[/.]/.test(word) || /out|run|key/i.test(name),
    );
    return words.some((word) => word.length < 1024 && paths.some((path) => isWithin(word, path)));
  }
  return Object.fromEntries(Object.entries(env).filter(([name, value = '']) => !tells(name, value)));
}
