import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, expect, onTestFinished, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { decodeImage } from '../../src/system/image.js';
import { comparingRubric, minigamesRun, python, writeRecording } from '../minigames/support.js';
import { rubricWith } from '../saves/support.js';
import { PHONE, seriousFaults } from '../support/browser.js';
import { tempDir, tickproof } from '../support/cli.js';
import { copyOf, editText, KEY } from '../support/runs.js';
import { FOOTER, game, panel, play, screenshots, step } from '../video/clips.js';
import { audited, capturedRun, filmedRun, htmlOf, viewing } from './evidence.js';

let run: string;
let rubric: string;
beforeAll(async () => {
  ({ run, rubric } = await filmedRun());
});

const kindsOf = ({ sightings }) => sightings.map(({ seconds, kind }) => `${seconds} ${kind}`);
/** The top left corner is green in play, and dark blue on a result screen. */
const isPlay = (rgb) => rgb[1] > 80;

test('a recording opens at its doubt, with each result’s frames, regions and readings, and each cause', async () => {
  const audit = await audited(run, 'cup', { rubric });
  expect(audit.report).toMatchObject({ verdict: 'needs-review', firstDivergentTick: null, tick: null, seconds: 11.8 });
  expect(kindsOf(audit.report)).toEqual(['1.9 discarded', '4.2 win', '7.2 loss', '11.8 doubt']);
  expect(audit.text()).toMatch(/0:00:01.900 +Discarded.*well under half a second/);
  const { page, shown, pixels, goTo, errors, requests, overflows } = await viewing(await htmlOf(audit));
  await shown(11_800);
  const win = page.locator('.sighting', { hasText: 'which paid rung 1' });
  await win.locator('figure:last-child canvas').waitFor();
  expect(await win.locator('q').allInnerTexts()).toEqual(Array(3).fill(['YOU WIN', 'Beginner']).flat());
  const [frame, region] = await Promise.all(
    ['canvas', '.region'].map((part) => win.locator(part).first().boundingBox()),
  );
  expect([(region.x - frame.x) / frame.width, (region.y - frame.y) / frame.height]).toEqual(
    [0.25, 0.12].map((n) => expect.closeTo(n, 1)),
  );
  expect(await page.locator('.sighting', { hasText: 'Discarded' }).innerText()).toContain('well under half a second');
  const number = await win.locator('.region-number').first().boundingBox();
  expect(number.x + number.width).toBeLessThanOrEqual(frame.x);
  expect(await seriousFaults(page)).toEqual([]);
  await goTo('0:04.25', 4250);
  expect(isPlay(await pixels('recorded'))).toBe(false);
  await page.keyboard.press('ArrowLeft');
  await shown(4100);
  expect(isPlay(await pixels('recorded'))).toBe(true);
  await page.selectOption('#decision', 'It earned up to rung 2');
  expect(await page.innerText('#command')).toMatch(
    /cup --rung 'rung 2' --reason '' .*--rubric '.*it'\\''s a cup.json'$/,
  );
  expect([errors, requests, await overflows()]).toEqual([[], [], false]);
  await page.setViewportSize(PHONE);
  expect(await overflows()).toBe(false);
});

test('steps that come faster than frames are all taken', async () => {
  const { page, shown } = await viewing(await htmlOf(await audited(run, 'cup', { rubric })), { hash: '#at=0:00:03' });
  await shown(3000);
  const pressAtOnce = (keys) =>
    page.evaluate((keys) => keys.map((key) => document.dispatchEvent(new KeyboardEvent('keydown', { key }))), keys);
  await pressAtOnce(Array(7).fill('ArrowRight'));
  await shown(3700);
  await pressAtOnce([...Array(12).fill('ArrowLeft'), 'ArrowRight']);
  await expect.poll(() => page.evaluate(() => location.hash), { timeout: 20_000 }).toBe('#at=0:00:02.600');
});

test('a win that also reads as a loss shows both readings', async () => {
  const { rules } = await game([null]);
  Object.assign(rules.screens.won, { text: 'Cleared!' });
  Object.assign(rules.screens.lost, { text: 'Failed', region: FOOTER });
  const pictures = await screenshots({ 'won.png': panel('Cleared!'), 'lost.png': panel('', '', 'Failed') });
  const stage = [step(play, 1), step(panel('Cleared!', '', 'Failed'), 0.6), step(play, 0.5)];
  const both = await capturedRun({ stage: rules }, pictures, { stage });
  const audit = await audited(both.run, 'stage', { rubric: both.rubric });
  expect(audit.text()).toContain('Cleared! / Failed');
  const { page } = await viewing(await htmlOf(audit));
  const first = page.locator('.sighting', { hasText: 'both a win and a loss' }).locator('figure').first();
  await first.locator('canvas').waitFor();
  expect(await first.locator('li').allInnerTexts()).toEqual(['Cleared!', 'Failed, which is the loss "lost"']);
  expect(await first.locator('.region').count()).toBe(2);
});

test('--at goes to any moment, for a frame or a film', async () => {
  const [png, mp4] = ['a.png', 'a.mp4'].map((name) => join(tempDir(), name));
  const flags = ['--rubric', rubric, '--at', '0:00:05.25', '--png', png, '--mp4', mp4, '--around', '1'];
  const { code, stderr } = await tickproof(['audit', run, 'cup', ...flags]);
  expect([code, stderr]).toEqual([3, expect.stringContaining('the recorded frame at 0:00:05.200')]);
  expect(isPlay((await decodeImage(readFileSync(png))).rgb)).toBe(true);
  const corners = [
    '-v',
    'error',
    '-i',
    mp4,
    '-vf',
    'crop=2:2:90:2,scale=1:1',
    '-f',
    'rawvideo',
    '-pix_fmt',
    'rgb24',
    '-',
  ];
  const film = execFileSync('ffmpeg', corners);
  const playing = Array.from({ length: film.length / 3 }, (_, n) => isPlay(film.subarray(n * 3)));
  expect(playing).toEqual([...Array(10).fill(false), ...Array(11).fill(true)]);
});

test('a recording that lost a chunk is scanned and served without it', async () => {
  const copy = copyOf(run);
  rmSync(join(copy, 'cup/video/000002.mkv'));
  const audit = await audited(copy, 'cup', { rubric });
  expect(audit.report).toMatchObject({ verdict: 'rejected', seconds: 6 });
  expect(kindsOf(audit.report)).toEqual(['1.9 discarded', '4.2 win', '11.8 doubt']);
  expect(audit.report.notes.join()).toContain('not shown: cup/video/000002.mkv');
  const server = await audit.serve();
  onTestFinished(server.close);
  const { page, pane, pixels, shown, errors } = await viewing(server.url, { hash: '#at=0:00:07.5' });
  await shown(7500);
  expect(await pane('recorded').innerText()).toContain('no frame here');
  await page.goto(`${server.url}#at=0:00:11.7`);
  await shown(11_700);
  expect(isPlay(await pixels('recorded'))).toBe(true);
  await page.keyboard.press('ArrowRight');
  await shown(11_800);
  expect([isPlay(await pixels('recorded')), errors]).toEqual([false, []]);
});

test('without ffmpeg there is still a verdict and a page', async () => {
  const html = join(tempDir(), 'a.html');
  const env = { FFMPEG_PATH: join(tempDir(), 'ffmpeg') };
  const { code, stdout } = await tickproof(['audit', run, 'cup', '--rubric', rubric, '--html', html], { env });
  expect([code, stdout]).toEqual([3, expect.stringMatching(/^cup: unscored.*tool-missing.*cannot be shown/s)]);
  expect(readFileSync(html, 'utf8')).toContain('The recording cannot be shown');
});

test('the video of a replay stands beside it, tick for tick', async () => {
  const rules = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 20 };
  const [short, out] = [await rubricWith({ bricks: rules }), join(tempDir(), 'run')];
  await record({ agent: 'builtin:solver', pace: 'clock:60', rubric: short, key: KEY, out, video: true });
  const { page, shown, pixels, goTo, errors } = await viewing(
    await htmlOf(await audited(out, 'bricks', { rubric: short })),
  );
  // The last frame alone has an orange banner.
  const banners = async () =>
    Promise.all(['recorded', 'replayed'].map(async (pane) => (await pixels(pane))[(190 * 640 + 320) * 3] > 200));
  await shown(20);
  expect(await banners()).toEqual([true, true]);
  expect(await page.innerText('#timeline')).toMatch(/Replayed\s+Digests/);
  expect(await page.innerText('#log')).toMatch(/^Digest\s+Matches the replay.*not of the video/s);
  await goTo(19);
  expect([await banners(), errors]).toEqual([[false, false], []]);
});

test('a Minigames recording of something else is shown beside the replay, as is the start of a broken log', async () => {
  const folder = minigamesRun({ outcomes: { hex: 'lost' }, config: { record: true } });
  writeRecording(join(folder, 'hex/recording.mp4'), 33, 'if(lt(N,20),mod(N*6,256),0)');
  const audit = await audited(folder, 'hex', { rubric: await comparingRubric(), python });
  expect(audit.report).toMatchObject({ verdict: 'rejected', firstDivergentTick: 20 });
  const { pane, shown, goTo } = await viewing(await htmlOf(audit));
  await shown(20);
  expect(await pane('difference').innerText()).toContain('307200 pixels far apart');
  await goTo(19);
  expect(await pane('difference').innerText()).toMatch(/^Difference 0 pixels/);
  editText(join(folder, 'hex/inputs.txt'), (text) => text.replace('30 down', 'thirty down'));
  const { report } = await audited(folder, 'hex', { python });
  expect([report.verdict, report.replay.ticks, report.inputs.length]).toEqual(['rejected', 3, 5]);
});
