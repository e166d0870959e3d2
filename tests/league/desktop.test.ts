import { join } from 'node:path';
import { expect, test } from 'vitest';
import { RemoteSession } from '../../src/record/league/session.js';
import { rubricOf, standIn } from '../desktop/support.js';
import { tempDir, tickproof } from '../support/cli.js';
import { readJson } from '../support/runs.js';
import { enter, newLeague, serve, sheetOf, startAttempt } from './support.js';

test("a league hosts a desktop game, and another server's trial goes on from the store", async () => {
  const dir = await newLeague([await rubricOf({ dots: standIn() })]);
  const server = await serve(dir);
  const { link, keyFile } = await enter(dir, server.url);
  const out = join(tempDir(), 'run');
  const agent = ['--via', 'x11', '--agent', 'xdotool key space sleep 1'];
  const { code, stderr } = await tickproof([
    'record',
    '--league',
    server.url,
    '--key',
    keyFile,
    ...agent,
    '--out',
    out,
  ]);
  expect(readJson(`${out}.output/sheet.json`).episodes[0].problems, stderr).toEqual([]);
  expect(code).toBe(0);
  expect(readJson(`${out}.output/sheet.json`)).toMatchObject({ standing: 'official', score: 50, pace: 'clock:60' });

  const attempt = await startAttempt(link, { pace: undefined, timing: 'episode' });
  const session = await RemoteSession.open(link, attempt, 0);
  await session.start();
  expect((await session.observe()).frame.width).toBe(320);
  await server.stop();
  await serve(dir, { port: server.port });
  await session.observe();
  session.act(['down SPACE', 'up SPACE']);
  session.leave({ how: 'agent-exited' });
  await session.ended;
  await session.finish();
  const { standing, score, episodes } = await sheetOf(link, attempt);
  expect([standing, score, episodes[0].interruptions.length]).toEqual(['official', 50, 1]);
});
