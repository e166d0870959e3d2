import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT, start, tempDir } from '../support/cli.js';
import { membersOf } from '../support/zips.js';

test('one script rebuilds the fixtures, byte for byte', async () => {
  const folder = tempDir();
  expect((await start(process.execPath, [join(ROOT, 'scripts/fixtures.js'), folder]).done).code).toBe(0);
  const contents = (root) => membersOf(root).map(({ name, data }) => [name, data.toString()]);
  expect(contents(folder)).toEqual(contents(join(ROOT, 'fixtures/runs')));
});
