import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, start, tempDir } from '../tests/support/cli.js';
import { FIXTURE } from '../tests/support/runs.js';
import { condaBin } from './support.js';

test('a bundle has the same bytes on Node 20 and 24, in any time zone', async () => {
  const bundles = [];
  for (const [release, TZ] of [
    [20, 'UTC'],
    [24, 'Asia/Kathmandu'],
  ]) {
    const isOwn = process.version.startsWith(`v${release}.`);
    const node = isOwn ? process.execPath : join(condaBin(`nodejs=${release}`), 'node');
    const out = join(tempDir(), 'bundle.zip');
    expect((await start(node, [BIN, 'sign', FIXTURE, '--out', out], { env: { TZ } }).done).code).toBe(0);
    bundles.push(readFileSync(out));
  }
  expect(bundles[0].equals(bundles[1])).toBe(true);
});
