import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { inspect } from 'node:util';
import { beforeAll, describe, expect, test } from 'vitest';
import { signRun } from '../../src/bundle/sign-run.js';
import { buildReport, capture, joinSheets, readSheets, record, siteFiles, verifyEach } from '../../src/index.js';
import { loadRubric } from '../../src/rubric/find.js';
import { freezeRubric } from '../../src/rubric/freeze.js';
import { minigamesRun } from '../minigames/support.js';
import { writeSave } from '../saves/support.js';
import { ROOT, tempDir, tickproof } from '../support/cli.js';
import { copyOf, editJson, KEY, OTHER_KEY, readJson, recordRun, reseal, sheetOf, trustFile } from '../support/runs.js';
import { unzipped, zipOf } from '../support/zips.js';
import { ENGINES, RUNS, replayRules, rubricFor, saveRules } from './evidence.js';

const trust = trustFile([[KEY, 'recorder']]);
const arcadeRules = (game) => ({ ...loadRubric('arcade').rubric.games[game], tags: [] });
const holdingOut = (game) => rubricFor('lamps', game, arcadeRules);
const lessRubric = (sheet) => ({ ...sheet, rubric: null });
const scoreOf = (sheet, game) => sheet.games.find((each) => each.game === game).score;

describe("a stranger's run gets the same sheet whichever game is held out", () => {
  let rubrics: Awaited<ReturnType<typeof holdingOut>>[];
  let run: string;

  beforeAll(async () => {
    rubrics = await Promise.all(['pairs', 'maze', 'mines'].map(holdingOut));
    const labels = { name: 'maze-bot', hardware: 'maze mines pairs' };
    run = await recordRun({ games: ['lamps', 'pairs', 'maze'], key: OTHER_KEY, ...labels });
  });

  async function sameUnderEach(path, each = rubrics) {
    const [first, ...others] = await Promise.all(each.map((rubric) => sheetOf(path, { ...ENGINES, rubric, trust })));
    for (const other of others) expect(lessRubric(other)).toEqual(lessRubric(first));
    return first;
  }

  test('its labels are left as they are, and only its public games are scored', async () => {
    const sheet = await sameUnderEach(run);
    expect(sheet).toMatchObject({ agent: 'maze-bot', played: { hardware: 'maze mines pairs' }, score: null });
    expect(sheet.episodes.map(({ id, score }) => `${id} ${score}`)).toEqual([
      'lamps-0 1',
      'game-1-0 null',
      'other-1 null',
      'other-2 null',
    ]);
  });

  test('when it has spoiled one game', async () => {
    const spoiled = copyOf(run);
    rmSync(join(spoiled, 'pairs-0/inputs.txt'));
    await sameUnderEach(spoiled);
  });

  test('when it has planned a game, and not played it', async () => {
    const short = copyOf(run);
    rmSync(join(short, 'pairs-0'), { recursive: true });
    await sameUnderEach(reseal(short, { key: OTHER_KEY }));
  });

  test("when it claims the rubric's digest, and guesses the game", async () => {
    const sheets = [];
    for (const rubric of rubrics) {
      const claimed = copyOf(run);
      const claim = { rubric: { name: 'duel', digest: rubric.digest }, heldOut: { pairs: 'game-1' } };
      editJson(join(claimed, 'run.json'), (manifest) => Object.assign(manifest, claim));
      const sheet = await sheetOf(reseal(claimed, { key: OTHER_KEY }), { rubric, trust });
      sheets.push(JSON.stringify(sheet).replace(/sha256:\w+/g, ''));
    }
    expect(new Set(sheets).size).toBe(1);
  });

  test("when it is another benchmark's, even under a seal that was taken from a listed key's bundle", async () => {
    const rules = replayRules('minigames', '0.1.0', 10800);
    const each = await Promise.all(['hex', 'volley'].map((game) => rubricFor('maze', game, rules)));
    const folder = minigamesRun();
    await sameUnderEach(folder, each);

    await signRun(folder, `${folder}.zip`, { key: KEY });
    expect((await sheetOf(`${folder}.zip`, { ...ENGINES, rubric: each[0], trust })).score).toBe(50);
    const members = await unzipped(`${folder}.zip`);
    await sameUnderEach(zipOf(members.map((it) => (it.name === 'hex/inputs.txt' ? { ...it, data: 'x' } : it))), each);
  });

  test('but whoever was given the rubric is scored in full, and so is a listed recorder', async () => {
    const [rubric] = rubrics;
    const runs = [await recordRun({ rubric, key: OTHER_KEY }), await recordRun({ games: ['lamps', 'pairs'] })];
    for (const each of runs) expect(scoreOf(await sheetOf(each, { rubric, trust }), 'game-1')).toBe(1);
  });
});

test("a rubric's digest cannot confirm a guess, and freezing it again changes nothing", async () => {
  const [first, second] = await Promise.all(['pairs', 'pairs'].map(holdingOut));
  expect(first.digest).not.toBe(second.digest);
  expect(await freezeRubric(first)).toEqual(first);
  expect((await freezeRubric({ ...first, version: '2' })).salt).not.toBe(first.salt);
  const released = loadRubric(join(ROOT, 'fixtures/format-1/trial.json')).rubric;
  const { cup, vermilion, ...games } = released.games;
  expect(released.salt).toBeUndefined();
  expect((await freezeRubric({ ...released, games })).salt).toMatch(/^[0-9a-f]{32}$/);
});

test("no tick or input of a held-out game is shown, nor can it be had from the run's totals", async () => {
  const rubric = await holdingOut('pairs');
  const sheet = await sheetOf(await recordRun({ rubric }), { rubric });
  const [open, hidden] = sheet.episodes;
  expect(hidden).toMatchObject({ id: 'game-1-0', score: 1, ticks: null });
  expect(['gameSeconds', 'activity', 'inputsDigest'].filter((field) => field in hidden)).toEqual([]);
  expect([sheet.gameSeconds, sheet.activity]).toEqual([open.gameSeconds, open.activity]);
  expect(sheet.games.map(({ tags }) => tags)).toEqual([['both'], ['both']]);
});

test.each([undefined, 'arcade'])('a bundle without its run.json names no file, under the rubric %s', async (rubric) => {
  const members = await unzipped(join(ROOT, 'fixtures/format-1/captured.zip'));
  const gone = ['run.json', 'zanzibar/episode.json'];
  const sheet = await sheetOf(zipOf(members.filter(({ name }) => !gone.includes(name))), { rubric });
  expect(sheet.problems).toContainEqual(expect.objectContaining({ code: 'file-missing', file: 'run.json' }));
  expect(JSON.stringify(sheet)).not.toContain('zanzibar');
});

test("a damaged run's digest cannot confirm a guess at a file's name", async () => {
  const { rubric, run } = await RUNS.native('zephyr');
  const withStray = (name) => {
    const copy = copyOf(run);
    writeFileSync(join(copy, name), '');
    return sheetOf(copy, { rubric });
  };
  expect(await withStray('zephyr.log')).toEqual(await withStray('abyss.log'));
});

test('a revealed sheet of the first release stays hidden in a report', () => {
  const read = readSheets([join(import.meta.dirname, 'revealed-0.1.0.json')]);
  const text = JSON.stringify([read, buildReport(read)]);
  expect(text).toContain('game-a');
  expect(text).not.toMatch(/zanzibar|quixotic|vermilion|kraken|mirage|hoard/i);
});

test('a program that skips readSheets cannot publish a revealed sheet by mistake', async () => {
  const sheet = readJson(join(import.meta.dirname, 'revealed-0.1.0.json'));
  const { report, sources } = joinSheets([{ sheet, verifier: null }]);
  const ofRuns = [...siteFiles({ report, detailsOf: () => ({ sheet }) })].filter(([path]) => path.startsWith('runs/'));
  const pages = await Promise.all(ofRuns.map(([, make]) => make()));
  expect(pages.join()).toContain('game-a');
  expect(JSON.stringify([report, [...sources], pages])).not.toMatch(/zanzibar|quixotic|vermilion|kraken|mirage|hoard/i);
});

test("a report withholds a revealed sheet's drawn seed for as long as it is still to be played", () => {
  const sheet = readJson(join(ROOT, 'fixtures/format-1/sheets/replayed/sheet.json'));
  const seed = '8675309123456';
  const shownWith = (problems) => {
    const episodes = [{ ...sheet.episodes[0], id: `balloons-${seed}`, seed, problems }];
    return JSON.stringify(readSheets([{ ...sheet, seeds: 'drawn', episodes }]));
  };
  expect(shownWith([])).toContain(seed);
  expect(shownWith([{ code: 'still-open', message: `balloons-${seed} is open.` }])).not.toContain(seed);
});

describe('a failure names no held-out game, unless it is asked to', () => {
  async function expectWithheld(attempt, name) {
    const error = await attempt({}).catch((caught) => caught);
    expect(error.hint).toContain('"reveal"');
    expect(inspect(error)).not.toContain(name);
    await expect(attempt({ reveal: true })).rejects.toThrow(name);
  }

  test("in capture, where a save's file is a link", async () => {
    const rubric = await rubricFor('maze', 'zephyr', saveRules);
    const saves = tempDir();
    symlinkSync('elsewhere', join(saves, 'zephyr.json'));
    const out = join(tempDir(), 'run');
    await expectWithheld((more) => capture({ rubric, game: 'game-1', out, key: KEY, saves, ...more }), 'zephyr.json');
  });

  test("in capture of a public game, where the held-out one's file is gone", async () => {
    const { rubric, run } = await RUNS.native('zephyr');
    rmSync(join(run, 'zephyr/episode.json'));
    const again = { rubric, game: 'maze', out: run, key: KEY, saves: writeSave({ 'maze.json': {} }), supersede: 'x' };
    await expectWithheld((more) => capture({ ...again, ...more }), 'zephyr');
  });

  test('in record, where the engine lacks the game', async () => {
    const rubric = await rubricFor('lamps', 'zephyr', () => arcadeRules('lamps'));
    const options = { rubric, agent: 'builtin:idle', pace: 'ticks:60', key: KEY, out: join(tempDir(), 'run') };
    await expectWithheld((more) => record({ ...options, ...more }), 'zephyr');

    const file = join(tempDir(), 'rubric.json');
    writeFileSync(file, JSON.stringify(rubric));
    const args = ['record', '--rubric', file, '--agent', 'builtin:idle', '--ticks', '60', '--out', options.out];
    expect((await tickproof([...args, '--reveal'])).stderr).toContain('zephyr');
  });

  test('in verify, where an episode that is in no run is refused', async () => {
    const folder = tempDir();
    mkdirSync(join(folder, 'pairs-0/x'), { recursive: true });
    writeFileSync(join(folder, 'pairs-0/events.jsonl'), '');
    for (const name of ['\u00e9', 'e\u0301']) writeFileSync(join(folder, 'pairs-0/x', name), '');
    const results = [];
    for await (const each of verifyEach([folder], { rubric: await holdingOut('pairs') })) results.push(each);
    expect(results).toMatchObject([{ shown: folder, error: { hint: expect.stringContaining('"reveal"') } }]);
    expect(inspect(results)).not.toContain('pairs');
  });

  test('in verify, where a zip or a folder is refused', async () => {
    const rubric = await holdingOut('pairs');
    const zip = zipOf([{ name: 'pairs-0/inputs.txt', flags: 1 }]);
    await expectWithheld((more) => sheetOf(zip, { rubric, ...more }), 'pairs-0');
    const run = await recordRun({ rubric });
    mkdirSync(join(run, 'pairs-0/x'));
    for (const name of ['\u00e9', 'e\u0301']) writeFileSync(join(run, 'pairs-0/x', name), '');
    await expectWithheld((more) => sheetOf(run, { rubric, ...more }), 'pairs-0');
  });
});
