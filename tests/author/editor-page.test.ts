import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { openPage, PHONE, seriousFaults } from '../support/browser.js';
import { BIN, start, tempDir, until } from '../support/cli.js';
import { readJson } from '../support/runs.js';
import { HEADER, LINE, panel, play, step } from '../video/clips.js';
import { film, gradeImport } from './support.js';

async function edit(file, ...args) {
  const { child, out, done } = start(process.execPath, [BIN, 'rubric', 'edit', file, ...args]);
  const stop = () => child.kill('SIGINT') && done;
  onTestFinished(async () => void (await stop()));
  const url = await until(() => /^http\S+/.exec(out.stdout)?.[0]);
  const opened = await openPage(url);
  const { page } = opened;
  page.setDefaultTimeout(120_000);
  const press = (name, within = page) => within.getByRole('button', { name, exact: true }).click();
  const sees = (text) => page.getByText(text).first().waitFor();
  const seek = (seconds) => page.getByRole('slider').fill(`${seconds * 1000}`);
  async function drag([x, y, width, height]) {
    const area = page.getByRole('application');
    await area.scrollIntoViewIfNeeded();
    const box = await area.boundingBox();
    await page.mouse.move(box.x + x * box.width, box.y + y * box.height);
    await page.mouse.down();
    await page.mouse.move(box.x + (x + width) * box.width, box.y + (y + height) * box.height, { steps: 2 });
    await page.mouse.up();
  }
  const holds = (label, value) => until(async () => (await page.getByLabel(label).inputValue()) === value, value);
  return { ...opened, url, stop, press, sees, seek, drag, holds };
}

describe('rubric edit, in a browser', { timeout: 400_000 }, () => {
  test('it goes from a recording to a frozen rubric that grades it, with no JSON typed', async () => {
    const results = [panel('YOU WIN', 'LEVEL 1'), panel('YOU LOSE'), panel('YOU WIN', 'LEVEL 2')];
    const video = await film(results.flatMap((result) => [step(play, 2), step(result, 2)]));
    const folder = tempDir();
    const file = join(folder, 'cup.json');
    const { page, url, errors, requests, overflows, press, sees, seek, drag, holds } = await edit(file);
    await page.getByLabel('Open a recording').setInputFiles(video);
    await seek(3);
    await press('Take as a Win');
    await drag(HEADER);
    await holds('Its words', 'YOU WIN');
    expect(await seriousFaults(page)).toEqual([]);

    await press('Back to the recording');
    await seek(7);
    await press('Take as a Loss');
    await sees('The header of "lost"');
    await drag(HEADER);
    await holds('Its words', 'YOU LOSE');

    await page.getByRole('listitem', { name: 'Rung 1' }).getByRole('button').first().click();
    await page.getByRole('radio', { name: 'Words' }).check();
    await sees('What "won" reads');
    await drag(LINE);
    await holds('Its line says', 'LEVEL 1');
    await press('Back to the recording');
    await seek(11);
    await press('Add a rung');
    await holds('Its line says', 'LEVEL 2');
    await sees('meets won-2');
    await sees('100 of 100 points');
    expect(await page.getByRole('table').innerText()).toMatch(/LEVEL 1\s+won.*YOU LOSE.*LEVEL 2\s+won-2/s);

    await page.getByLabel('Its line says').fill('LEVEL 1');
    await press('Freeze');
    expect(await page.getByRole('alert').innerText()).toMatch(/have the same conditions.*The same win again/s);
    expect(existsSync(file)).toBe(false);
    await press('Undo');
    await press('Freeze');
    await sees('has the digest');
    await page.emulateMedia({ colorScheme: 'dark' });
    expect(await seriousFaults(page)).toEqual([]);
    await page.setViewportSize(PHONE);
    expect(await overflows()).toBe(false);
    expect(errors).toEqual([]);
    expect(requests.filter((each) => !each.startsWith(url))).toEqual([]);
    expect(readdirSync(folder).sort()).toEqual(['cup-lost.png', 'cup-won.png', 'cup.json']);

    expect(await gradeImport(file, video)).toMatchObject([{ verdict: 'verified', score: 1 }]);
  });

  test('a counter gets its rungs from the frames, and the work outlasts the editor', async () => {
    const video = await film([10, 25, 50].map((coins) => step(panel('COINS', `${coins}`), 2)));
    const file = join(tempDir(), 'coins.json');
    const first = await edit(file, video);
    await first.seek(3);
    await first.press('Take as a Counter');
    await first.drag(HEADER);
    await first.holds('Its words', 'COINS');
    await first.page.getByRole('radio', { name: 'Picture' }).check();
    await first.press('Go there');
    await first.sees('What "counter" reads');
    await first.drag(LINE);
    await first.holds('Number, or time', '25');
    await until(() => readFileSync(`${file}.draft`, 'utf8').includes('"atLeast": 25'));
    await first.stop();
    await first.page.getByLabel('Points').fill('40');
    await first.sees('Your last change is not saved');

    const { page, press, sees, seek, holds } = await edit(file, video);
    await seek(5);
    await press('Add a rung');
    await holds('Number, or time', '50');
    await sees('100 of 100 points');
    await press('Freeze');
    await sees('has the digest');
    const { screens, ladder } = readJson(file).games.coins;
    expect(screens.counter).toEqual({ like: 'coins-counter.png', region: expect.any(Array), result: 'progress' });
    expect(ladder.map(({ points, reads }) => [points, reads.number.atLeast])).toEqual([
      [50, 25],
      [50, 50],
    ]);

    // A scan that never ends shows that it can be stopped.
    await page.route('**/call/grade', () => {});
    await press('Join with another test');
    await page.getByLabel('It must be').last().selectOption('oneOf');
    const asked = page.waitForRequest(
      (request) => request.url().endsWith('grade') && request.postData().includes('[7,90]'),
    );
    await page.getByLabel('Numbers').fill('7, 1:30');
    const scan = await asked;
    await Promise.all([page.waitForEvent('requestfailed', (request) => request === scan), press('Stop the scan')]);
    await sees('Scan the recording');
    await sees('Draft saved');

    const byHand = readJson(file);
    byHand.games.coins.brief = 'Gather coins.';
    writeFileSync(file, JSON.stringify(byHand));
    await press('Freeze');
    await sees('changed in another tab or program');
    await page.reload();
    await press("Put this draft's screens and ladders into it");
    await press('Freeze');
    await sees('has the digest');
    expect(readJson(file).games.coins).toMatchObject({
      brief: 'Gather coins.',
      ladder: [{}, { reads: { number: { any: [{ atLeast: 50 }, { oneOf: [7, 90] }] } } }],
    });
  });
});
