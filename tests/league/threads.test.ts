// A server outlives the failures of its threads.
import { renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { tempDir, until } from '../support/cli.js';
import { enter, forfeit, newLeague, rubricOf, serve, sheetOf, startAttempt } from './support.js';

const rubric = await rubricOf({ lamps: {} });

test('a database that is away when the first page is asked for costs only that page', async () => {
  const dir = await newLeague([rubric]);
  const { url } = await serve(dir);
  const statusOfBoard = async () => (await fetch(url)).status;
  // The server has its connection, and another cannot be opened.
  const settings = join(dir, 'league.json');
  renameSync(settings, `${settings}.away`);
  expect([await statusOfBoard(), await statusOfBoard()]).toEqual([503, 503]);
  renameSync(`${settings}.away`, settings);
  expect(await statusOfBoard()).toBe(200);
});

test('each kind of thread may die between its jobs, and is logged and replaced', async () => {
  const dir = await newLeague([rubric]);
  const [script, poison] = ['dying.cjs', 'poison'].map((name) => join(tempDir(), name));
  const check = `() => { if (require('node:fs').existsSync('${poison}')) throw new Error('secret'); }`;
  writeFileSync(script, `if (!require('node:worker_threads').isMainThread) setInterval(${check}, 700).unref();`);
  const { url, out } = await serve(dir, { env: { NODE_OPTIONS: `--require ${script}` } });
  const { link } = await enter(dir, url);
  async function expectAllToWork() {
    const attempt = await startAttempt(link);
    await forfeit(link, attempt);
    expect((await sheetOf(link, attempt)).score).toBe(0);
    const [{ page }] = (await (await fetch(`${url}/api/runs/${attempt.id}`)).json()).gradings;
    expect((await fetch(`${url}/${page.replace('index.html', 'bundle.zip')}`)).status).toBe(200);
  }

  await expectAllToWork();
  writeFileSync(poison, '');
  const kinds = ['keeper', 'clock', 'grader', 'pages', 'replays'];
  await until(() => kinds.every((kind) => out.stderr.includes(`"thread":"${kind}"`)), 'every thread to die');
  rmSync(poison);
  await sleep(100);
  await expectAllToWork();
  expect(out.stderr).not.toMatch(/secret.*a thread failed/);
});
