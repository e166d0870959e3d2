import { describe, expect, test } from 'vitest';
import { arcade } from '../../src/replay/arcade.js';
import { loadRubric } from '../../src/rubric/find.js';
import { testGame } from './every-game.js';
import { FIRST_GAMES, LIMIT } from './players.js';

describe.each(FIRST_GAMES)('%s', testGame);

test('the arcade rubric lists its twelve games as the engine has them', () => {
  const shared = { evidence: 'replay', engine: arcade.name, frameDigest: arcade.frameDigest, limitTicks: LIMIT };
  const rules = FIRST_GAMES.map((name) => {
    const { title, tags, version } = arcade.games[name];
    return [name, { ...shared, title, tags, version }];
  });
  expect(rules).toHaveLength(12);
  expect(loadRubric('arcade').rubric.games).toEqual(Object.fromEntries(rules));
});
