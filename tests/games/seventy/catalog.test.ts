import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { arcade } from '../../../src/replay/arcade.js';
import { loadGame } from '../../../src/replay/catalog.js';
import { loadRubric } from '../../../src/rubric/find.js';
import { ROOT } from '../../support/cli.js';
import { testGame } from '../every-game.js';
import { FIRST_GAMES, GAMES, LATER_GAMES, LIMIT } from '../players.js';

const { rubric } = loadRubric('arcade-70');

const SETTLED = ['goal', 'quota', 'survival', 'quiz'];
const LOST = ['hostile', 'strict', 'forgiving'];
const SIX_EACH = [
  'timing',
  'memory',
  'dragging',
  'prediction',
  'aiming',
  'physics',
  'platforms',
  'exploring',
  'grid',
  'counting',
  'reading',
];
const ASKS = [...SIX_EACH, '3d', 'logic', 'navigation'];

const tagged = (tag: string) => GAMES.filter((name) => rubric.games[name].tags.includes(tag)).length;

describe.each(LATER_GAMES)('%s', testGame);

test('arcade-70 lists every game as the engine has it, on one drawn seed', () => {
  const shared = { evidence: 'replay', engine: arcade.name, frameDigest: arcade.frameDigest, limitTicks: LIMIT };
  const rules = Object.entries(arcade.games).map(([name, { title, tags, version }]) => [
    name,
    { ...shared, title, version, tags: FIRST_GAMES.includes(name) ? expect.any(Array) : tags },
  ]);
  expect(rules).toHaveLength(70);
  expect(rubric.games).toEqual(Object.fromEntries(rules));
  expect(rubric.seeds).toEqual({ draw: 1 });
});

test('each game is tagged by how it is settled, how it is lost, what it asks for and what plays it', () => {
  const form = new RegExp(`^(${SETTLED.join('|')}) (${LOST.join('|')})( (${ASKS.join('|')}))+ (keyboard|pointer)$`);
  for (const name of GAMES) {
    const { tags } = rubric.games[name];
    expect(tags.join(' '), name).toMatch(form);
    expect(tags.includes('pointer'), name).toBe(loadGame(name).pointer);
  }
});

test('the seventy cover a wide range', () => {
  expect(SIX_EACH.filter((tag) => tagged(tag) < 6)).toEqual([]);
  expect(tagged('3d')).toBeGreaterThanOrEqual(4);
  expect(tagged('hostile')).toBeGreaterThanOrEqual(25);
  expect(tagged('strict') + tagged('forgiving')).toBeGreaterThanOrEqual(20);
});

test('the library loads no game until one is started, and then only that one', () => {
  const script = `
    import { Session } from 'node:inspector';
    const inspector = new Session();
    inspector.connect();
    inspector.post('Profiler.enable');
    inspector.post('Profiler.startPreciseCoverage', { callCount: true });
    function ranSince() {
      let ran;
      inspector.post('Profiler.takePreciseCoverage', (_, { result }) => {
        ran = result.flatMap(({ functions }) => functions).filter(({ ranges }) => ranges[0].count > 0);
      });
      return ran.flatMap(({ functionName }) => functionName.match(/^src.games.catalog.(\\w+)\\.ts$/)?.[1] ?? []);
    }
    const { arcade } = await import('./dist/index.js');
    const before = ranSince();
    arcade.start('walrus', '0', 60).frame();
    console.log(JSON.stringify([Object.keys(arcade.games).length, before, ranSince()]));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
  expect(JSON.parse(String(printed))).toEqual([70, [], ['walrus']]);
});
