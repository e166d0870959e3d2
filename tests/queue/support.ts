import { join } from 'node:path';
import { Redis } from 'ioredis';
import { startWorker, verify } from '../../src/index.js';
import { BIN, ENV, start } from '../support/cli.js';
import { startRedis } from '../support/redis.js';

const SILENT = 'sh -c "cat >/dev/null"';
/** An engine that never answers holds an episode for as long as a test needs: as flags, and as options. */
export const STUCK_FLAGS = ['--engine', `arcade=${SILENT}`];
export const STUCK = { engines: { arcade: SILENT } };
/** Matches the key of each job, and of its lock. */
export const JOBS = '*:????????-????-*';
/** The key that commands take by default. */
export const OWN_KEY = join(ENV.XDG_CONFIG_HOME, 'tickproof/queue.key');

/**
 * A Redis, and ways to use it: `launch` starts a command, and `worker` and `verify` call the library, which saves
 * loading BullMQ again. All of them end with the test.
 */
export async function queueOn({ run, rubric }, onTestFinished, settings = []) {
  const redis = await startRedis(undefined, settings);
  const client = new Redis(redis.url, { lazyConnect: true }).on('error', () => {});
  const [children, workers] = [[], []];
  onTestFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await Promise.allSettled(workers.map(async (worker) => (await worker).close()));
    client.disconnect();
    await redis.kill();
  });

  function launch(args, { url = redis.url, env = {} } = {}) {
    const started = start(process.execPath, [BIN, ...args, '--queue', url], { env });
    children.push(started.child);
    return started;
  }

  function call(begin, options) {
    const notices = [];
    const done = begin({ queue: redis.url, queueKey: OWN_KEY, onNotice: (line) => notices.push(line), ...options });
    return { done, said: () => notices.join('\n') };
  }

  const ask = (...command: [string, ...string[]]) => client.call(...command);
  const keys = (pattern) => client.keys(pattern);
  return {
    redis,
    ask,
    keys,
    active: async () => client.llen((await keys('*:active'))[0] ?? 'none'),
    launchWorker: (flags = [], where = {}) => launch(['worker', '--jobs', '1', ...flags], where),
    launchVerify: (flags = [], where = {}) => launch(['verify', run, '--rubric', rubric, '--json', ...flags], where),
    worker(options = {}) {
      const worker = call(startWorker, { jobs: 1, ...options });
      workers.push(worker.done);
      return worker;
    },
    verify: (options = {}) => call(async (all) => (await verify(run, all)).sheet, { rubric, ...options }),
  };
}
