import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { recordInLeague } from '../../src/index.js';
import { rubricOf, standIn } from '../desktop/support.js';
import { tempDir, until } from '../support/cli.js';
import { enter, inLeague, newLeague, serve } from './support.js';

test("a league hosts a desktop game, and another server's trial goes on from the store", async () => {
  const dir = await newLeague([await rubricOf({ dots: standIn() })]);
  const server = await serve(dir);
  const { key } = await enter(dir, server.url);
  const [out, shot, back] = ['run', 'shot.ppm', 'back'].map((name) => join(tempDir(), name));
  const agent = `scrot ${shot} && until [ -e ${back} ]; do sleep 0.05; done && xdotool key space`;
  const recording = recordInLeague({ league: server.url, key, agent, via: 'x11', out });
  const isStored = ({ db }) =>
    db.selectFrom('episodes').select('place').where('files', 'is not', null).executeTakeFirst();
  await Promise.race([recording, until(() => existsSync(shot) && inLeague(dir, isStored), 'the trial to begin')]);
  await server.stop();
  await serve(dir, { port: server.port });
  writeFileSync(back, '');
  const { sheet } = await recording;
  expect(readFileSync(shot, 'latin1')).toMatch(/\b320 240\b/);
  expect(sheet.episodes[0]).toMatchObject({ problems: [], interruptions: [expect.anything()] });
  expect(sheet).toMatchObject({ standing: 'official', score: 50, pace: 'clock:60' });
});
