import { expect, test } from 'vitest';
import { tempDir } from '../support/cli.js';
import { recordRun } from '../support/runs.js';
import { playRun, writeRun } from './evidence.js';
import { sheetOf } from './sheets.js';

test('the same play has the same inputs, recorded or imported, and a wait is none', async () => {
  const recorded = await sheetOf(await recordRun({ rubric: 'starter-v1', pace: 'ticks:1' }));
  const episodes = playRun();
  const imported = await sheetOf(writeRun(tempDir(), episodes));
  const inputsOf = (sheet) => sheet.episodes.map(({ activity, inputsDigest }) => [activity.inputs, inputsDigest]);
  expect(inputsOf(recorded)).toEqual(inputsOf(imported));
  const moves = episodes.flatMap(({ steps }) => steps).filter((step) => step.applied_action !== 0);
  expect(recorded.activity.inputs).toBe(moves.length);
});
