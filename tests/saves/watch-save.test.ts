import { expect, test } from 'vitest';
import { watchSave } from '../../src/record/capture/watch-save.js';
import { cleared, newRun, QUEST, rubricWith, writeSave } from './support.js';

test('a save that stays unreadable is sealed, and one that is only half written is not', async () => {
  const run = await newRun(await rubricWith({ quest: QUEST }));
  const episode = await run.begin({ game: 'quest', seed: null });
  const state = { seconds: 0, saves: { snapshots: [{ kind: 'start', seconds: 0, files: {} }] } };
  const folder = writeSave({});
  let now = 0;
  const look = watchSave({ episode, state }, { folder, rules: QUEST }, () => now);
  const quoted = { 'slots/ann.json': '{"name": "A"nn", "god": true}' };
  for (const [seconds, save] of [
    [1, quoted],
    [2, cleared(1)],
    [10, quoted],
    [15, quoted],
    [16, cleared(1)],
  ]) {
    now = seconds;
    writeSave(save, folder);
    await look(false);
  }
  episode.release();
  expect(state.saves.snapshots.map(({ seconds }) => seconds)).toEqual([0, 2, 15, 16]);
});
