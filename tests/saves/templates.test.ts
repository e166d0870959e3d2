import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { capture } from '../../src/record/capture/capture.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { verify } from '../../src/verify/verify.js';
import { ROOT, tempDir } from '../support/cli.js';
import { KEY } from '../support/runs.js';
import { draw, encode, panel, play, step } from '../video/clips.js';
import { writeSave } from './support.js';

const TEMPLATES = join(ROOT, 'rubrics/templates');
const BLANKS = { 'of a win': 'YOU WIN', 'of a loss': 'YOU LOSE', folder: 'profile.json' };

function copy(template, filled = true) {
  let text = readFileSync(join(TEMPLATES, template), 'utf8');
  for (const [end, value] of filled ? Object.entries(BLANKS) : []) text = text.replace(RegExp(`<[^<>]*${end}>`), value);
  const file = join(tempDir(), template);
  writeFileSync(file, text);
  return file;
}

async function scoreOf(rubric, game, evidence) {
  await freezeRubric(rubric);
  const run = join(tempDir(), 'run');
  await capture({ rubric, game, out: run, key: KEY, ...evidence });
  return (await verify(run, { rubric, jobs: 1 })).sheet.score;
}

test.each(readdirSync(TEMPLATES))('%s says that it is untried, and does not freeze as it is', async (template) => {
  const file = copy(template, false);
  expect(readFileSync(file, 'utf8')).toMatch(/has not been tried on (SUPERHOT|eFootball)/);
  await expect(freezeRubric(file)).rejects.toThrow(/is not filled in|\.png: there is no such file/);
});

test.each([
  ['campaign', { levels: Array(25).fill({ completed: true }) }, 100],
  ['campaign', { levels: [true, true, true, false, true].map((completed) => ({ completed })) }, 12],
  ['matches', { wins: { Beginner: 3, Amateur: 1, Regular: 0, Professional: 1 } }, 40],
])('the %s template, filled in, grades a save', async (game, profile, score) => {
  expect(await scoreOf(copy(`${game}-saves.json`), game, { saves: writeSave({ 'profile.json': profile }) })).toBe(
    score,
  );
});

test.each([
  ['campaign', ['Level 1', 'Level 2', 'Level 2'], 8],
  ['matches', ['Beginner', 'Amateur', 'Top Player'], 40],
])('the %s template, filled in, grades a recording', async (game, lines, score) => {
  const rubric = copy(`${game}-video.json`);
  const beside = (name) => join(dirname(rubric), name);
  await draw(panel('YOU WIN', lines[0])).toFile(beside('won.png'));
  await draw(panel('YOU LOSE')).toFile(beside('lost.png'));
  const script = lines.flatMap((line) => [step(play, 1.2), step(panel('YOU WIN', line), 0.8)]);
  await encode(beside('play.mkv'), script, { fps: 10 });
  expect(await scoreOf(rubric, game, { file: beside('play.mkv') })).toBe(score);
});
