import { once } from 'node:events';
import { connect } from 'node:net';
import { expect, onTestFinished, test, vi } from 'vitest';
import { fail } from '../../src/cli/output.js';
import { freePort } from '../support/redis.js';

test('a connection that fails where nothing expected it is told with its address', async () => {
  const port = await freePort();
  const [error] = await once(connect(port, '127.0.0.1'), 'error');
  const { exitCode } = process;
  onTestFinished(() => Object.assign(process, { exitCode }));
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  fail(error);
  expect(write.mock.calls).toEqual([[`tickproof: connect ECONNREFUSED 127.0.0.1:${port}.\n`]]);
});
