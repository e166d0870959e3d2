// An agent that is not isolated could read its meter's key from /proc, in the entry of the referee or of what started it.
import { findProgram, tryProgram } from '../../system/programs.js';
import type { Invocation } from './invocation.js';

/** It keeps the user's files, devices and network, and sees only its own processes. */
const OWN_PROCESSES = ['--dev-bind', '/', '/', '--unshare-pid', '--proc', '/proc', '--die-with-parent', '--'];

let bubblewrap: string | null | undefined;

function findWorking(): string | null {
  const program = findProgram('bwrap');
  return program !== undefined && tryProgram(program, [...OWN_PROCESSES, 'true']).ok ? program : null;
}

/** The same command, out of sight of other processes wherever bubblewrap works. */
export function apartFromOthers(invocation: Invocation): Invocation {
  if (bubblewrap === undefined) bubblewrap = findWorking();
  if (bubblewrap === null) return invocation;
  return { ...invocation, program: bubblewrap, args: [...OWN_PROCESSES, invocation.program, ...invocation.args] };
}
