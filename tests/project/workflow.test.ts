import { execFileSync } from 'node:child_process';
import { copyFileSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { signRun } from '../../src/index.js';
import { ROOT, start, tempDir } from '../support/cli.js';
import { FIXTURE, KEY, trustFile } from '../support/runs.js';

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

  const { steps } = parse(readFileSync(join(ROOT, 'examples/github-actions/verify-submission.yml'), 'utf8')).jobs
    .verify;
  const env = { PATH: `${join(ROOT, 'bin')}:${process.env.PATH}`, GITHUB_STEP_SUMMARY: join(cwd, 'summary.md') };
  const { code } = await start('bash', ['-eo', 'pipefail', '-c', steps.find(({ name }) => name === 'Verify').run], {
    cwd,
    env,
  }).done;
  expect([code, readFileSync(env.GITHUB_STEP_SUMMARY, 'utf8')]).toEqual([
    0,
    expect.stringContaining('**Score: 9 out of 12**'),
  ]);
});
