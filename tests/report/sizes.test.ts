import { join } from 'node:path';
import { expect, test } from 'vitest';
import { LIMITS, readSheets, sheetFiles } from '../../src/index.js';
import { formatJson } from '../../src/model/json.js';
import { ROOT } from '../support/cli.js';
import { readJson } from '../support/runs.js';

const sheet = readJson(join(ROOT, 'fixtures/format-1/sheets/replayed/sheet.json'));
const withValues = (count) => ({ ...sheet, notes: [','.repeat(count)] });

test('a sheet has room for a timed replay in each cell that a run may have', () => {
  const row = formatJson({ episodes: sheet.episodes.slice(0, 1) });
  expect(row.length * LIMITS.cells).toBeLessThan(LIMITS.sheetBytes);
  expect(row.match(/[,[{]/g).length * LIMITS.cells).toBeLessThan(LIMITS.sheetValues);
  expect(readSheets([withValues(LIMITS.jsonValues)])).toHaveLength(1);
});

test('a sheet that could not be read is not written', async () => {
  const large = withValues(LIMITS.sheetValues);
  expect(() => readSheets([large])).toThrow('more than 12000000 values');
  await expect(sheetFiles(large)).rejects.toThrow('more than 12000000 values');
});
