import { expect, test } from 'vitest';
import { VERSIONS } from '../../src/games/versions.js';
import { arcade } from '../../src/replay/arcade.js';
import { played, sheetOf, shortRubric } from './support.js';

test('a stored run replays, and its rubric still records, after its game is revised', async () => {
  const options = { agent: 'builtin:solver', pace: 'ticks:3', jobs: 1 };
  const rubric = await shortRubric({ limitTicks: 600 });
  const before = await played({ ...options, rubric });
  expect(before.episode).toMatchObject({ verdict: 'verified', score: 1 });

  const { lamps } = VERSIONS.games;
  VERSIONS.games.lamps = { ...lamps, version: '2', title: 'Lanterns', update: () => 'lost' };
  arcade.games.lamps.version = '2';
  expect((await sheetOf(before.out, rubric)).episodes[0].problems).toMatchObject([{ code: 'engine-version' }]);

  VERSIONS.earlierGames.lamps = [lamps];
  expect(await sheetOf(before.out, rubric)).toEqual(before.sheet);
  expect((await played({ ...options, rubric })).episode).toMatchObject({ verdict: 'verified', score: 1 });
  const revised = await played({ ...options, rubric: await shortRubric({ games: { lamps: { version: '2' } } }) });
  expect(revised.episode).toMatchObject({ verdict: 'verified', outcome: 'lost', ticks: 1 });
});
