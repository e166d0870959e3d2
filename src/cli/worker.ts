import { command, ENGINE_FLAGS, engineOptions, needed, number, text } from './flags.js';
import { notice } from './output.js';

export const workerCommand = command({
  usage: 'worker',
  describe: 'Check episodes for `verify --queue`, until stopped',
  flags: {
    queue: needed('The URL of the Redis server'),
    'queue-key': text('The file of the secret that `verify` and its workers share (default: your own queue.key)'),
    jobs: number('How many episodes to check at once (default: one for each core)'),
    root: text('Refuse evidence outside this folder'),
    ...ENGINE_FLAGS,
  },
  examples: [['$0 worker --queue redis://127.0.0.1:6379', 'Work for a queue on this machine']],
  async run(args) {
    const { startWorker } = await import('../verify/worker.js');
    const { queue, jobs, root } = args;
    const queueKey = args['queue-key'];
    const worker = await startWorker({ ...engineOptions(args), queue, queueKey, jobs, root, onNotice: notice });
    await new Promise((stop) => process.once('SIGINT', stop).once('SIGTERM', stop));
    // With Redis away, closing would wait for it.
    setTimeout(() => process.exit(), 2000);
    await worker.close();
    process.exit();
  },
});
