import { expect, onTestFinished, test } from 'vitest';
import { arcade } from '../../src/replay/arcade.js';
import { CATALOG, loadGame } from '../../src/replay/catalog.js';
import { built } from '../../src/system/built.js';
import { played, sheetOf, shortRubric } from './support.js';

// Version 2 of the game, which is lost at once.
const lanterns = { ...loadGame('lamps'), title: 'Lanterns', update: () => 'lost' };
built.loadScript('program')['games/catalog/lamps@2'] = () => ({ lamps: lanterns });

test('a stored run replays, and its rubric still records, after its game is revised', async () => {
  const options = { agent: 'builtin:solver', pace: 'ticks:3', jobs: 1 };
  const rubric = await shortRubric({ limitTicks: 600 });
  const before = await played({ ...options, rubric });
  expect(before.episode).toMatchObject({ verdict: 'verified', score: 1 });

  const { lamps } = CATALOG.games;
  const earlier = { ...CATALOG.earlierGames };
  onTestFinished(() => {
    CATALOG.games.lamps = lamps;
    arcade.games.lamps.version = lamps.version;
    delete CATALOG.earlierGames.lamps;
    Object.assign(CATALOG.earlierGames, earlier);
  });
  CATALOG.games.lamps = { ...lamps, version: '2', file: 'lamps@2' };
  arcade.games.lamps.version = '2';
  expect((await sheetOf(before.out, rubric)).episodes[0].problems).toMatchObject([{ code: 'engine-version' }]);

  CATALOG.earlierGames.lamps = [lamps];
  CATALOG.games.lamps.file = 'lamps@none';
  expect(await sheetOf(before.out, rubric)).toEqual(before.sheet);
  CATALOG.games.lamps.file = 'lamps@2';
  expect((await played({ ...options, rubric })).episode).toMatchObject({ verdict: 'verified', score: 1 });
  const revised = await played({ ...options, rubric: await shortRubric({ games: { lamps: { version: '2' } } }) });
  expect(revised.episode).toMatchObject({ verdict: 'verified', outcome: 'lost', ticks: 1 });
});
