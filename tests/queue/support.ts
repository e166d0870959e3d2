import { BIN, start } from '../support/cli.js';
import { startRedis } from '../support/redis.js';

/** An engine that never answers holds an episode for as long as a test needs. */
export const STUCK = ['--engine', 'arcade=sh -c "cat >/dev/null"'];
/** Matches the key of each job, and of its lock. */
export const JOBS = '*:????????-????-*';

/** A Redis, and ways to start programs on it. All of them end with the test. */
export async function queueOn(run, onTestFinished, settings = []) {
  const redis = await startRedis(undefined, settings);
  const children = [];
  const launch = (args, { url = redis.url, env = {} } = {}) => {
    const started = start(process.execPath, [BIN, ...args, '--queue', url], { env });
    children.push(started.child);
    return started;
  };
  onTestFinished(async () => {
    for (const child of children) child.kill('SIGKILL');
    await redis.kill();
  });
  const ask = async (...command) => (await start('redis-cli', ['-p', `${redis.port}`, ...command]).done).stdout.trim();
  const active = async () => Number(await ask('llen', (await ask('keys', '*:active')) || 'none'));
  return {
    redis,
    ask,
    active,
    launch,
    worker: (...args) => launch(['worker', '--jobs', '1', ...args]),
    verify: (...args) => launch(['verify', run, '--json', ...args]),
  };
}
