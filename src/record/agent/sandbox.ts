import type { Isolation } from '../../model/generated/run.js';
import { apartFromOthers } from './apart.js';
import { inBubblewrap } from './bubblewrap.js';
import { inContainer } from './container.js';
import type { Invocation, Shared } from './invocation.js';
import type { Launch, Sandbox } from './launch.js';

/** A sandbox writes this to standard error just before the agent's command runs, so its own failures are known. */
export const STARTED = '\x06';
/** What podman and Docker exit with when the fault is theirs. */
export const ENGINE_FAILED = 125;

export const isolationBy = (sandbox: Sandbox): Isolation =>
  sandbox.kind === 'container' ? sandbox.engine : sandbox.kind;

function merge(all: readonly Shared[]): Required<Shared> {
  return {
    env: Object.assign({}, ...all.map(({ env }) => env)),
    paths: all.flatMap(({ paths = [] }) => paths),
    ports: all.flatMap(({ ports = [] }) => ports),
    withheld: all.flatMap(({ withheld = [] }) => withheld),
  };
}

/** @throws UsageError where the sandbox cannot safely give the agent what is shared. */
export function invoke(launch: Launch, more: Shared): Invocation {
  const { sandbox, command, requestLog } = launch;
  const shared = merge([{ env: { TICKPROOF_REQUESTS: requestLog } }, ...launch.shared, more]);
  const env = { ...launch.env, ...shared.env };
  const plain = { program: '/bin/sh', args: ['-c', command], env };
  if (!sandbox) return shared.withheld.length > 0 ? apartFromOthers(plain) : plain;
  const shellArgs = ['-c', `printf '\\006' >&2; exec /bin/sh -c "$0"`, command];
  const job = { shellArgs, env, shared, requestLog };
  return sandbox.kind === 'container' ? inContainer(sandbox, job) : inBubblewrap(sandbox, job);
}
