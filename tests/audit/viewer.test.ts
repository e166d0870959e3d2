import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { record } from '../../src/record/record.js';
import { decodeImage } from '../../src/system/image.js';
import { FIRST_GAMES } from '../games/players.js';
import { rubricWith } from '../saves/support.js';
import { PHONE } from '../support/browser.js';
import { tempDir } from '../support/cli.js';
import { editText, KEY } from '../support/runs.js';
import {
  audited,
  DISPUTED,
  forgeFrames,
  HOSTILE,
  htmlOf,
  PARTING,
  retouchedRun,
  snowRun,
  viewing,
} from './evidence.js';
import { snowFrame } from './snow.js';

const disputedPage = async () => htmlOf(await audited(DISPUTED, 'bricks-0'));

test('it opens at the trouble with the exact frame, and asks the network for nothing', async () => {
  const audit = await audited(DISPUTED, 'bricks-0');
  const png = join(tempDir(), 'frame.png');
  await audit.writePng(png);
  const { page, shown, pixels, requests, errors, overflows } = await viewing(await htmlOf(audit));
  await shown(PARTING);
  await page.waitForSelector('.strip[aria-busy="false"]');
  expect((await pixels('replayed')).equals((await decodeImage(readFileSync(png))).rgb)).toBe(true);
  expect(await page.innerText('#log')).toMatch(/Differs from the replay.*594\s+move 62 464/s);
  expect(await page.innerText('#timeline')).toMatch(/Replayed\s+Frames\s+Inputs\s+Decisions\s+Results/);
  expect(await page.innerText('.heading')).toContain('An audit is private');
  expect([requests, errors, await overflows()]).toEqual([[], [], false]);
  const policy = await page.getAttribute('meta[http-equiv="Content-Security-Policy"]', 'content');
  expect(policy).toMatch(/^(?!.*connect-src)default-src 'none';.* script-src 'sha256-[^' ]+';/);
});

test('the keyboard steps, jumps and plays, and the address follows', async () => {
  const { page, shown, errors } = await viewing(await disputedPage());
  await shown(PARTING);
  const moves = {
    ArrowLeft: 600,
    '[': 595,
    ArrowRight: 596,
    'Shift+ArrowLeft': 536,
    ']': 541,
    n: 601,
    End: 1641,
    p: 601,
    Home: 0,
    t: 601,
  };
  for (const [key, tick] of Object.entries(moves)) {
    await page.keyboard.press(key);
    await shown(tick);
  }
  await page.keyboard.press('g');
  await page.keyboard.type('1620\n');
  await shown(1620);
  await page.keyboard.press('Space');
  await shown(1641);
  await page.waitForURL(/#tick=1641$/);
  expect([await page.getAttribute('#play', 'aria-pressed'), errors]).toEqual(['false', []]);
});

test('a link opens any tick, and the timeline goes where it is pressed', async () => {
  const { page, shown, overflows } = await viewing(await disputedPage(), { hash: '#tick=600', viewport: PHONE });
  await shown(600);
  expect([await page.innerText('#log'), await overflows()]).toEqual([
    expect.stringContaining('Matches the replay'),
    false,
  ]);
  await page.goto(page.url().replace(/#.*/, '#at=0:00:02'));
  await shown(120);
  await page.click('.findings a');
  await shown(PARTING);
  await page.selectOption('#speed', '0.25');
  await page.click('#play');
  await page.click('.findings a');
  expect([await page.getAttribute('#play', 'aria-pressed'), await page.inputValue('#position')]).toEqual([
    'false',
    '601',
  ]);
  // The page updates its address late, and that may fall between a link and its event.
  await page.evaluate(() => {
    location.hash = '#tick=300';
    history.replaceState(null, '', '#tick=601');
  });
  await shown(300);
  const { width } = await page.locator('.lanes').boundingBox();
  await page.click('.lanes', { position: { x: width * 0.75, y: 10 } });
  expect(Number(await page.inputValue('#position')) / 1641).toBeCloseTo(0.75, 1);
});

test('the page draws every arcade game as the verifier did', async () => {
  const { page, pane, shown, goTo, errors } = await viewing(await disputedPage());
  for (const game of FIRST_GAMES) {
    const audit = await audited(DISPUTED, game);
    await page.goto(`file://${await htmlOf(audit)}`);
    await shown(audit.report.tick);
    expect(await pane('replayed').innerText(), game).toContain('checked against its digest');
    await goTo(audit.report.tick >> 1);
    expect(await pane('replayed').innerText(), game).toContain('checked against its digest');
  }
  expect(errors).toEqual([]);
});

test('the page says so when it draws something else', async () => {
  const file = await disputedPage();
  editText(file, (text) => text.replace('[594,"move 62 464"]', '[594,"move 300 464"]'));
  const { pane, shown } = await viewing(file);
  await shown(PARTING);
  expect(await pane('replayed').innerText()).toContain('drew it differently');
});

test('recorded pictures stand beside the replay and their difference, to the pixel', async () => {
  const { run, honest, retouched } = retouchedRun(17);
  const file = await htmlOf(await audited(run, 'coin-run-1000'));
  const { page, pane, shown, pixels, goTo, errors, requests } = await viewing(file);
  await shown(17);
  expect([(await pixels('recorded')).equals(retouched), (await pixels('replayed')).equals(honest)]).toEqual([
    true,
    true,
  ]);
  expect(await pane('difference').innerText()).toBe('Difference 3 pixels');
  expect([...(await pixels('difference')).subarray(5000 * 3, 5001 * 3)]).toEqual([255, 40, 200]);
  await goTo(39);
  expect(await pane('difference').innerText()).toBe('Difference None');
  await goTo(40);
  expect(await pane('recorded').innerText()).toContain('The evidence has no frame here');
  expect([await page.innerText('.findings'), errors, requests]).toEqual([
    expect.not.stringContaining('samples'),
    [],
    [],
  ]);
});

test('frames that do not all fit are exact around the trouble, and called samples elsewhere', async () => {
  const { run, options } = await snowRun();
  const file = await htmlOf(await audited(forgeFrames(run, 'storm-0', 200), 'storm-0', options));
  expect(statSync(file).size).toBeLessThan(10_000_000);
  const { page, pane, shown, pixels, goTo, errors } = await viewing(file);
  await shown(200);
  expect(await page.innerText('.findings')).toMatch(
    /every frame from tick 1\d\d to tick 2\d\d, and elsewhere only samples.*--serve/,
  );
  for (const tick of [180, 199, 220]) {
    await goTo(tick);
    expect((await pixels('replayed')).equals(snowFrame(tick))).toBe(true);
  }
  await goTo(13);
  expect([await pane('replayed').innerText(), errors]).toEqual([expect.stringContaining('A sample from tick 12'), []]);
});

test('a page stays under 10 MB however much the agent said, and says what it left out', async () => {
  const rules = { evidence: 'replay', engine: 'arcade', version: '1', frameDigest: 'flat', limitTicks: 3000 };
  const [rubric, out] = [await rubricWith({ maze: rules }), join(tempDir(), 'run')];
  await record({ agent: 'builtin:idle', pace: 'ticks:1', rubric, key: KEY, out });
  const lines = Array.from({ length: 3000 }, (_, tick) => `${tick} ${HOSTILE}${'<'.repeat(900)}\n`);
  writeFileSync(join(out, 'maze-0/inputs.txt'), lines.join(''));
  const file = await htmlOf(await audited(out, 'maze-0', { rubric, tick: 1500 }));
  expect(statSync(file).size).toBeLessThan(10_000_000);
  const { page, shown, errors } = await viewing(file);
  await shown(1500);
  expect(await page.innerText('.findings')).toMatch(/room for \d+ of the 3000 inputs/);
  expect([await page.innerText('#log'), errors]).toEqual([
    expect.stringContaining('<script>alert(1)</script>\\u001b'),
    [],
  ]);
});
