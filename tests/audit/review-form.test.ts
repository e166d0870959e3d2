import { mkdirSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { writeReview } from '../../src/index.js';
import { ROOT, start, tempDir, tickproof } from '../support/cli.js';
import { KEY, sheetOf } from '../support/runs.js';
import { audited, DISPUTED, htmlOf, savedRun, viewing } from './evidence.js';

/** Fills in the form of a new audit, runs its command, and gives the episode as the reviews then leave it. */
async function decide(run, options, choice) {
  const { page, errors } = await viewing(await htmlOf(await audited(run, 'quest', options)));
  await page.selectOption('#decision', choice);
  await page.fill('#reason', 'I looked.');
  const ran = await start('bash', ['-c', await page.textContent('#command')], { cwd: process.cwd() }).done;
  expect([ran.code, errors], ran.stderr).toEqual([0, []]);
  return (await sheetOf(run, options)).episodes[0];
}

test('the form corrects a rung, settles reviews that disagree, and takes reviews back', async () => {
  const { run, rubric } = await savedRun();
  const reviews = tempDir();
  const options = { rubric, reviews };
  const { score: automatic } = (await sheetOf(run, { rubric })).episodes[0];
  expect(await decide(run, options, 'Correct it: it earned no rung')).toMatchObject({ verdict: 'verified', score: 0 });

  const decision = { rung: 'level-1', correct: true };
  renameSync(
    await writeReview(run, 'quest', { rubric, out: reviews, key: KEY, decision, reason: 'No.' }),
    join(reviews, 'my view.json'),
  );
  const { report } = await audited(run, 'quest', options);
  expect([report.verdict, report.review.match(/--replaces|--correct/g)]).toEqual([
    'needs-review',
    ['--correct', '--replaces', '--replaces'],
  ]);
  expect(await decide(run, options, 'Correct it: it earned up to level-4')).toMatchObject({
    verdict: 'verified',
    score: 1,
  });
  expect(await decide(run, options, 'Let the automatic verdict stand')).toMatchObject({
    verdict: 'verified',
    score: automatic,
  });
});

test('after Back, the form and its command are both as they were left', async () => {
  const { run, rubric } = await savedRun();
  const { page } = await viewing(await htmlOf(await audited(run, 'quest', { rubric })));
  await page.selectOption('#decision', 'Correct it: it earned up to level-1');
  await page.fill('#reason', 'seen twice');
  await page.waitForFunction(() => history.state?.review.reason === 'seen twice');
  const elsewhere = join(tempDir(), 'elsewhere.html');
  writeFileSync(elsewhere, '<p>Elsewhere');
  await page.goto(`file://${elsewhere}`);
  await page.goBack();
  expect([
    await page.inputValue('#decision'),
    await page.inputValue('#reason'),
    await page.textContent('#command'),
  ]).toEqual([
    'Correct it: it earned up to level-1',
    'seen twice',
    expect.stringContaining("--rung level-1 --correct --reason 'seen twice'"),
  ]);
});

test('the command names the program as a shell in that folder would find it', async () => {
  const [installed, npx] = [tempDir(), join(tempDir(), 'node_modules/.bin')];
  mkdirSync(npx, { recursive: true });
  for (const folder of [installed, npx]) symlinkSync(join(ROOT, 'bin/tickproof'), join(folder, 'tickproof'));
  async function programIn(cwd, ...folders) {
    const env = { PATH: [...folders, dirname(process.execPath)].join(delimiter) };
    const { stdout } = await tickproof(['audit', DISPUTED, 'bricks-0', '--json'], { cwd, env });
    return JSON.parse(stdout).review.split(' review ')[0];
  }
  expect(await Promise.all([programIn(ROOT), programIn(ROOT, installed), programIn(tempDir(), npx)])).toEqual([
    'bin/tickproof',
    'tickproof',
    join(ROOT, 'bin/tickproof'),
  ]);
});
