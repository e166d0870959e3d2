import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { minigamesRun, python } from '../minigames/support.js';
import { BIN, ROOT, start, tempDir, until, verifyJson } from '../support/cli.js';
import { liveRun, sheetOf, smallRubric } from '../support/runs.js';
import { isRunning } from './support.js';

test('a TypeScript engine that is served gives the sheet that it gives in process', async () => {
  const script = join(tempDir(), 'engine.mjs');
  writeFileSync(
    script,
    `import { arcade, serveEngine } from ${JSON.stringify(join(ROOT, 'dist/index.js'))};
     await serveEngine({ ...arcade, start: (...game) => (console.log('starting'), arcade.start(...game)) });`,
  );
  const rubric = await smallRubric();
  const run = await liveRun({ rubric });
  const engine = `arcade='${process.execPath}' '${script}'`;
  const { code, sheet, stderr } = await verifyJson([run, '--rubric', rubric, '--engine', engine, '--jobs', '2']);
  expect([code, stderr]).toEqual([0, 'starting\nstarting\n']);
  expect(sheet).toEqual(await sheetOf(run, { rubric }));
});

const HANGS = `
import os, subprocess, time
helper = subprocess.Popen(["sleep", "600"])
with open(os.environ["PIDS"], "a") as pids:
    pids.write(f"{os.getpid()} {helper.pid} ")
time.sleep(600)`;

test.each([
  ['SIGINT', 1],
  ['SIGINT', 2],
  ['SIGKILL', 2],
])('%s with %i jobs leaves no engine running', async (signal, jobs) => {
  const [modules, TMPDIR] = [tempDir(), tempDir()];
  writeFileSync(join(modules, 'minigames.py'), HANGS);
  const env = { PYTHONPATH: modules, PIDS: join(modules, 'pids'), TMPDIR };
  const args = [BIN, 'verify', minigamesRun(), '--json', '--python', python, '--jobs', `${jobs}`];
  const { child, done } = start(process.execPath, args, { env });
  const pids = () => (existsSync(env.PIDS) ? readFileSync(env.PIDS, 'utf8').trim().split(' ') : []);
  await until(() => pids().length === 2 * jobs, 'the engines to hang');
  expect(pids().every(isRunning)).toBe(true);
  child.kill(signal);
  await done;
  await until(() => !pids().some(isRunning), 'the engines to end');
  if (signal === 'SIGINT') expect(readdirSync(TMPDIR)).toEqual([]);
});
