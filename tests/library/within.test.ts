import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setImmediate as afterPolling } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { within } from '../../src/system/within.js';
import { tempDir } from '../support/cli.js';

test('an answer that came while the thread was held up is not taken for silence', async () => {
  const note = join(tempDir(), 'answered');
  // From here, Node's next step is its timers.
  await afterPolling();
  const { stdout } = spawn('sh', ['-c', `echo yes; touch ${note}`]);
  const answer = within(1, once(stdout.setEncoding('utf8'), 'data'));
  execFileSync('sh', ['-c', `until test -e ${note}; do sleep 0.01; done; sleep 0.01`]);
  expect(await answer).toEqual(['yes\n']);
});

test('work that never ends gives undefined', async () => {
  expect(await within(1, new Promise(() => {}))).toBeUndefined();
});
