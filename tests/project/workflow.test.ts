import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { signRun } from '../../src/index.js';
import { ROOT, start, tempDir, tickproof } from '../support/cli.js';
import { FIXTURE, filesIn, KEY, smallRubric, trustFile } from '../support/runs.js';

function stepsOf(workflow) {
  const { jobs } = parse(readFileSync(join(ROOT, `examples/github-actions/${workflow}.yml`), 'utf8'));
  return Object.values(jobs).flatMap(({ steps }) => steps);
}

/** Gives the step's exit code. */
async function runStep(workflow, step, cwd, variables) {
  const { run } = stepsOf(workflow).find(({ name }) => name === step);
  const env = { PATH: `${join(ROOT, 'bin')}:${process.env.PATH}`, ...variables };
  return (await start('bash', ['-eo', 'pipefail', '-c', run], { cwd, env }).done).code;
}

test("the GitHub Actions example verifies a new bundle and posts its sheet as the job's summary", async () => {
  const cwd = tempDir();
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.org', ...args], {
      cwd: join(cwd, 'submitted'),
      stdio: 'ignore',
    });
  for (const folder of ['operator', 'submitted']) mkdirSync(join(cwd, folder));
  copyFileSync(trustFile([]), join(cwd, 'operator/trust.json'));
  git('init');
  git('commit', '--allow-empty', '-m', 'Start');
  await signRun(FIXTURE, join(cwd, 'submitted/submissions/my $(run).zip'), { key: KEY });
  git('add', '.');
  git('commit', '-m', 'Submit');

  const summary = join(cwd, 'summary.md');
  const verifyUnder = (RUBRIC) => runStep('verify-submission', 'Verify', cwd, { RUBRIC, GITHUB_STEP_SUMMARY: summary });
  expect([await verifyUnder('arcade'), readFileSync(summary, 'utf8')]).toEqual([
    0,
    expect.stringContaining('**Score: 9 out of 12**'),
  ]);
  copyFileSync(await smallRubric(['lamps']), join(cwd, 'operator/rubric.json'));
  expect([await verifyUnder('rubric.json'), readFileSync(summary, 'utf8')]).toEqual([
    0,
    expect.stringContaining('**Score: 1 out of 1**'),
  ]);
});

test('the GitHub Pages example writes a site with replays in the folder that it uploads', async () => {
  const cwd = tempDir();
  copyFileSync(trustFile([]), join(cwd, 'trust.json'));
  await signRun(FIXTURE, join(cwd, 'submissions/run.zip'), { key: KEY });
  await tickproof(['verify', 'submissions', '--out', 'sheets'], { cwd });
  expect(await runStep('publish-site', 'Publish', cwd, { RUBRIC: 'arcade' })).toBe(0);
  const upload = stepsOf('publish-site').find(({ uses }) => uses?.startsWith('actions/upload-pages-artifact'));
  expect(filesIn(join(cwd, upload.with.path))).toEqual(
    expect.arrayContaining(['index.html', expect.stringMatching(/^runs\/.*\/bricks-0-/)]),
  );
});
