import { dirname } from 'node:path';
import type { Readable, Writable } from 'node:stream';
import type { Ending } from '../../model/generated/episode.js';
import { type ExitStatus, startChild } from '../../system/child.js';
import { causeOf } from '../../system/user-file.js';
import { within } from '../../system/within.js';
import { playerFault } from '../session.js';
import type { Launch } from './launch.js';

export const GRACE_MS = 2000;
const KEPT_ERROR_CHARACTERS = 2000;
const SHELL_CAUSES = new Map<ExitStatus | undefined, string>([
  [126, 'Its program cannot be run (exit code 126).'],
  [127, 'Its program was not found (exit code 127).'],
]);

function describeExit(status: ExitStatus): Ending {
  if (status instanceof Error) return playerFault('agent-crashed', `It could not be started: ${causeOf(status)}.`);
  if (typeof status === 'string') return playerFault('agent-crashed', `It was killed by ${status}.`);
  return playerFault(status === 0 ? 'agent-exited' : 'agent-crashed', `It exited with code ${status}.`);
}

/** Runs an agent's command, for any connection. */
export function startAgent({ command, env, requestLog }: Launch) {
  const child = startChild('/bin/sh', ['-c', command], {
    env: { ...env, TICKPROOF_REQUESTS: requestLog },
    stdio: ['pipe', 'pipe', 'pipe'],
    scratch: dirname(requestLog),
    mayDaemonise: true,
  });
  const [input, output, errors] = child.process.stdio as [Writable, Readable, Readable, undefined, undefined];
  let said = '';
  errors.setEncoding('utf8').on('data', (text: string) => {
    said = (said + text).slice(-KEPT_ERROR_CHARACTERS);
  });
  return {
    input,
    output,
    /** Settles when it has gone, with the ending that this would be in mid-episode. */
    exited: child.exit.then(describeExit),
    /** Why the shell could not run its program, if that is how it ended. */
    whyNotRun: () => SHELL_CAUSES.get(child.status),
    /** Closes its input, lets it finish its request log, and kills all that is left. Gives the end of its standard error. */
    async stop(): Promise<string> {
      input.end();
      await child.stop(GRACE_MS);
      if (!errors.closed) await within(100, new Promise((resolve) => errors.on('close', resolve)));
      for (const pipe of [input, output, errors]) pipe.destroy();
      return said;
    },
  };
}
