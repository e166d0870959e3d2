// Chooses an agent's sandbox, and tries it before a run has any file.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { UsageError } from '../../model/errors.js';
import type { Rubric } from '../../model/rubric.js';
import { realPath } from '../../system/paths.js';
import { deferred } from '../../system/within.js';
import type { RunOptions } from '../open-run.js';
import { type Bubblewrap, cannotIsolate, planBubblewrap } from './bubblewrap.js';
import { type ContainerOptions, LOOPBACK, planContainer } from './container.js';
import type { Launch, Sandbox } from './launch.js';
import { startAgent } from './process.js';
import { neededPaths } from './readable.js';
import { openRequestLog } from './request-log.js';
import { secretPaths } from './secrets.js';

export interface SandboxOptions extends ContainerOptions {
  /** More files and folders that a witnessed agent may read. */
  allowRead?: readonly string[];
}

/** Bubblewrap may be installed and still be refused its namespaces, as in many containers. */
async function tryOut(sandbox: Bubblewrap, env: NodeJS.ProcessEnv): Promise<void> {
  const requests = openRequestLog(() => {});
  try {
    const fixed = { command: 'true', env, sandbox, host: LOOPBACK, shared: [], outputFile: null, startSeconds: 0 };
    const { promise: failure, resolve: failed } = deferred<false>();
    const agent = startAgent({ ...fixed, requestLog: requests.path, onPause: () => failed(false) } satisfies Launch);
    const works = await Promise.race([failure, agent.started.then(() => true)]);
    const said = (await agent.stop()).trim().split('\n').at(-1)?.replace(/\.$/, '');
    if (!works) throw cannotIsolate(said || 'bubblewrap failed', 'Allow this user to make user namespaces');
  } finally {
    requests.close();
  }
}

/**
 * Null for an agent that runs as the user does. With a rubric, it must be isolated from that.
 * @throws UsageError where it cannot be isolated as asked.
 */
export async function chooseSandbox(
  command: string,
  options: RunOptions & SandboxOptions,
  rubric?: Rubric,
): Promise<Sandbox | null> {
  const { image, allowRead = [] } = options;
  const astray = (['containerEngine', 'passEnv'] as const).find((name) => options[name] !== undefined);
  if (image === undefined && astray) throw new UsageError((option) => `${option(astray)} is for ${option('image')}.`);
  if (image !== undefined && allowRead.length > 0) {
    throw new UsageError((option) => `${option('allowRead')} is not for ${option('image')}, which shares no file.`);
  }
  if (image !== undefined) return planContainer(image, options);
  const missing = allowRead.find((path) => !existsSync(path));
  if (missing !== undefined)
    throw new UsageError(`There is no ${missing} for the agent to read.`, { code: 'not-found' });
  if (!rubric) return null;
  const allowed = allowRead.map((path) => resolve(path));
  const tooWide = allowed.find((path) => /^\/(tmp|(proc|dev)(\/.*)?)?$/.test(realPath(path)));
  if (tooWide) throw new UsageError(`An isolated agent may not read ${tooWide}.`, { hint: 'Name what it needs.' });
  const readable = [...neededPaths(command, process.env), ...allowed];
  const sandbox = planBubblewrap({ readable, hidden: secretPaths(options, rubric) });
  await tryOut(sandbox, process.env);
  return sandbox;
}
