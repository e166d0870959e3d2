import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { arcade } from '../../src/replay/arcade.js';
import { loadRubric } from '../../src/rubric/find.js';
import { ROOT } from '../support/cli.js';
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

test('the library loads no game until one is started, and then only that one', () => {
  const script = `
    import { Session } from 'node:inspector';
    const loaded = [];
    const inspector = new Session();
    inspector.connect();
    inspector.on('Debugger.scriptParsed', ({ params }) => loaded.push(params.url.match(/games.(\\w+)\\.js$/)?.[1]));
    inspector.post('Debugger.enable');
    const { arcade } = await import('./dist/index.js');
    const before = loaded.filter(Boolean);
    arcade.start('walrus', '0', 60).frame();
    console.log(JSON.stringify([Object.keys(arcade.games).length, before, loaded.filter(Boolean)]));`;
  const printed = execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: ROOT });
  expect(JSON.parse(String(printed))).toEqual([70, [], ['walrus']]);
});
