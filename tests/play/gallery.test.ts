import { readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { parseInputs } from '../../src/formats/input-log.js';
import { joinSheets, openRecorder, publishSite } from '../../src/index.js';
import { CATALOG } from '../../src/replay/catalog.js';
import { gamesToShow } from '../../src/web/gallery/choose.js';
import { QUICK_KEY } from '../record/support.js';
import { deadLinks } from '../site/support.js';
import { openPage, PHONE } from '../support/browser.js';
import { tempDir, until } from '../support/cli.js';
import { FIXTURE, filesIn, recordRun, sheetOf } from '../support/runs.js';
import { expectNoFault } from './faults.js';
import {
  frozenRubric,
  inputsIn,
  perform,
  pixelsOf,
  playTurns,
  press,
  solution,
  startGame,
  startPlay,
} from './support.js';

const gamesIn = (requests) =>
  requests.filter((url) => url.includes('/assets/games/')).map((url) => basename(url, '.js'));

async function siteOf(sheet) {
  const site = tempDir();
  await publishSite(joinSheets([{ sheet, verifier: null }]), site);
  return site;
}

/** Saves the page's log, records its inputs as a run, and gives that run's log and its verified episode. */
async function replayLog(page, game) {
  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Save inputs.txt')]);
  const saved = readFileSync(await download.path());
  const inputs = parseInputs(saved, 'inputs.txt');
  const [, seed, pace] = /Seed (\d+) at (\S+)\./.exec(await page.innerText('#terms'));
  const out = join(tempDir(), 'run');
  const options = { out, pace, games: [game], seeds: [seed], key: QUICK_KEY };
  const recorder = await openRecorder(options);
  await recorder.play(recorder.cells[0], (live) => {
    while (!live.over) live.turn(inputs.filter(({ tick }) => tick === live.tick).map(({ action }) => action));
  });
  const episode = (await sheetOf(out)).episodes.find(({ evidence }) => evidence);
  return { saved: saved.toString(), recorded: inputsIn(out, `${game}-${seed}`), episode };
}

describe("a site's gallery, from a disk", () => {
  let site: string;
  beforeAll(async () => {
    site = await siteOf(await sheetOf(FIXTURE));
  });

  test('has every game with its brief and tags, loads and moves only those in view, and has no fault on a phone', async () => {
    expect(deadLinks(site)).toEqual([]);
    const opened = await openPage(join(site, 'index.html'));
    const { page, requests, errors } = opened;
    await page.getByRole('link', { name: 'Gallery' }).click();
    const picture = (game) =>
      page.locator(`[data-game=${game}]`).evaluate((canvas) => canvas.width === 640 && canvas.toDataURL());
    const first = await until(() => picture('airdrop'));
    await until(async () => (await picture('airdrop')) !== first, 'a preview to move');
    expect(await page.locator('article > p').allInnerTexts()).toEqual(
      Object.values(CATALOG.games).map(({ brief }) => brief),
    );
    expect(await page.locator('article').count()).toBe(70);
    expect(gamesIn(requests).length).toBeLessThanOrEqual(12);

    await press(page, 'Pause previews');
    await page.setViewportSize(PHONE);
    await expectNoFault(opened);
    await page.getByRole('combobox').selectOption('counting');
    await page.getByLabel('Search').fill('MINES');
    const still = await until(() => picture('mines'));
    expect(await page.locator('article h2').allInnerTexts()).toEqual(['Mines']);
    await page.waitForTimeout(300);
    expect([(await picture('mines')) === still, errors]).toEqual([true, []]);
  });

  test('a game played in turns shows the log that a recorder keeps, which replays to the same win', async () => {
    const opened = await openPage(join(site, 'gallery/anagram.html'), {
      viewport: PHONE,
    });
    const { page, requests, errors } = opened;
    await page.getByLabel('Pace').selectOption('In turns');
    await page.getByLabel('Ticks a turn').fill('61');
    await page.getByLabel('Seed').fill('-1');
    expect(await page.getByRole('alert').count()).toBe(2);
    await page.getByLabel('Ticks a turn').fill('20');
    await page.getByLabel('Seed').fill('18446744073709551615');
    await startGame(page);
    await expectNoFault(opened);
    const { turns, play } = solution('anagram', '18446744073709551615', 20);
    await playTurns(page, turns);
    await page.getByRole('button', { name: 'Play again' }).waitFor();
    expect((await pixelsOf(page)).equals(play.frame().rgb)).toBe(true);
    const { saved, recorded, episode } = await replayLog(page, 'anagram');
    expect([await page.textContent('#inputs'), recorded]).toEqual([saved, saved]);
    expect(episode).toMatchObject({ verdict: 'verified', outcome: 'won', ticks: play.tick });
    expect([gamesIn(requests), errors]).toEqual([['anagram'], []]);
  });

  test('so does one on a clock, with a seed of its own', async () => {
    const { page } = await openPage(join(site, 'gallery/lamps.html'));
    await startGame(page);
    const [, seed] = /Seed (\d+) at clock:60/.exec(await page.innerText('#terms'));
    for (const action of solution('lamps', seed, 3).turns.flat()) {
      await perform(page, action);
      await page.waitForTimeout(40);
    }
    await page.getByRole('button', { name: 'Play again' }).waitFor();
    await page.mouse.up();
    const { saved, recorded, episode } = await replayLog(page, 'lamps');
    expect(recorded).toBe(saved);
    expect(episode).toMatchObject({
      verdict: 'verified',
      outcome: 'won',
      ticks: Number(await page.innerText('#tick')),
    });
  });
});

test('a site with a held-out game has only its public games, whichever is held out', async () => {
  const rubric = await frozenRubric({ maze: {}, lodestone: { heldOut: { alias: 'secret-1' } } });
  const site = await siteOf(await sheetOf(await recordRun({ rubric }), { rubric, reveal: true }));
  const files = filesIn(site);
  expect(files.filter((file) => /^(gallery|assets\/games)\//.test(file)).sort()).toEqual([
    'assets/games/maze.js',
    'gallery/index.html',
    'gallery/maze.html',
  ]);
  expect(files.filter((file) => /lodestone/i.test(readFileSync(join(site, file), 'utf8')))).toEqual([]);
  expect(deadLinks(site)).toEqual([]);
});

test('there is no gallery where no public game is of the arcade', () => {
  expect(gamesToShow([{ game: 'constructor', heldOut: false }])).toEqual([]);
  expect(gamesToShow([{ game: 'maze', heldOut: true }])).toEqual([]);
});

test('`play --gallery` serves it with no run', async () => {
  const { url } = await startPlay(['--gallery', '--rubric', await frozenRubric({ airdrop: {} })]);
  const { page, errors } = await openPage(url);
  await page.getByRole('link', { name: 'Airdrop' }).click();
  await startGame(page);
  await page.keyboard.press('Space');
  await page.getByText(/\d+ down SPACE/).waitFor();
  expect(errors).toEqual([]);
});
