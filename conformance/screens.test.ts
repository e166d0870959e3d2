import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { capture, verify } from '../src/index.js';
import { tryScreens } from '../src/screens/try-rules.js';
import { tempDir } from '../tests/support/cli.js';
import { KEY } from '../tests/support/runs.js';
import { grade, tapeWith } from '../tests/video/clips.js';
import { faultFile, sample } from './support.js';
import { splice } from './video-screens.js';

test.each([
  ['gnome-mines', 'verified', 1],
  ['centred-header-level-name', 'verified', 1],
  ['centred-header-stage-10', 'verified', 1],
  ['title-bar-in-recording', 'verified', 1],
  ['overscan-5-percent', 'verified', 1],
  ['pulsing-header', 'verified', 1],
  ['still-result-one-frame', 'verified', 1],
  ['false-win-one-letter', 'verified', 0],
  ['timestamp-jump', 'needs-review', null],
])('%s is %s with %s', async (folder, verdict, score) => {
  const named = (pattern: RegExp) =>
    faultFile(
      folder,
      readdirSync(faultFile(folder)).find((name) => pattern.test(name)),
    );
  const rubric = named(/\.json$/);
  const [game] = Object.keys(JSON.parse(readFileSync(rubric, 'utf8')).games);
  const out = join(tempDir(), 'run');
  await capture({ rubric, game, file: named(/\.(mp4|mkv|webm)$/), out, key: KEY });
  expect((await verify(out, { rubric })).sheet.episodes).toMatchObject([{ verdict, score }]);
});

test("Freedoom's font is refused as words, with advice that works", async () => {
  const file = (name: string) => faultFile('freedoom', name);
  const maps = ['m1.png', 'm2.png', 'm3.png'];
  const screenshots = Object.fromEntries(maps.map((name) => [name, readFileSync(file(name), 'base64')]));
  const rules = JSON.parse(readFileSync(file('doom.json'), 'utf8')).games.freedoom;
  const advice = () => tryScreens('freedoom', rules, screenshots).catch((error) => error.hint);

  expect(await advice()).toContain('Leave out the screen\'s "text"');
  delete rules.screens.done.text;
  expect(await advice()).toContain('in place of its "text", a "like"');
  for (const [n, rung] of rules.ladder.entries()) rung.reads = { region: rung.reads.region, like: maps[n] };
  expect(await advice()).toBeUndefined();

  const demo = sample('screens', 'breakout__demo.gif');
  const parts = ['m1.png', 'm3.png', 'm2.png'].flatMap((name) => [
    [demo, 1.5],
    [file(name), 1],
  ]);
  const setting = { height: 480, codec: ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '28'] };
  const taped = await tapeWith([(path) => splice(path, parts, { width: 640, height: 480 }, setting)]);
  expect(await grade(taped, { rules, screenshots })).toMatchObject({
    verdict: 'verified',
    seen: ['done: e1m1', 'done', 'done: e1m2'],
  });
});
