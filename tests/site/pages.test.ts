import { mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { madeUpSheet, PACES } from '../../scripts/made-up-sheets.js';
import { buildReport, formatReport, joinSheets, publishSite, type Sheet, siteFiles } from '../../src/index.js';
import { DESKTOP, openPage, PHONE, seriousFaults } from '../support/browser.js';
import { tempDir } from '../support/cli.js';
import { DISPUTED, sheetOf } from '../support/runs.js';
import { crowd, deadLinks, inViewAtLastRow, pagesIn } from './support.js';

let disputed: Sheet;
let base: Sheet;
beforeAll(async () => {
  disputed = await sheetOf(DISPUTED);
  base = {
    ...disputed,
    problems: [],
    episodes: disputed.episodes.filter(({ verdict }) => verdict === 'verified'),
  };
});

const sealed = (sheet) => ({ sheet, verifier: 'the league', verifiedAt: '2027-01-01T12:00:00.000Z' });
const unsealed = (sheet) => ({ sheet, verifier: null });
const made = (agent, skill, more = {}) => ({
  ...madeUpSheet(base, { agent, skill, games: 7, ...more }),
  ...more.sheet,
});

async function siteOf(sheets, options = {}) {
  const site = tempDir();
  await publishSite(joinSheets(sheets), site, options);
  return site;
}

/** One page of each kind. */
function samplePages(site) {
  const kindOf = (page) =>
    page.replace(/^(agents|games|paces|gallery)\/(?!index\.html).*/, '$1').replace(/\/.*\//, '/');
  return [...new Map(pagesIn(site).map((page) => [kindOf(page), page])).values()];
}

describe('a small league', () => {
  let site: string;
  beforeAll(async () => {
    site = await siteOf([
      ...PACES.flatMap((pace) => [made('ace', 0.9, { pace }), made('bee', 0.5, { pace })]).map(sealed),
      sealed(made('cheap', 0.2, { sheet: { cost: { requests: 5, amount: null, currency: null, floor: true } } })),
      sealed(made('person', 1, { sheet: { origins: ['human'] } })),
      unsealed(made('boaster', 1)),
      unsealed(made('solver', 1, { sheet: { origins: ['simulated'] } })),
      unsealed(disputed),
    ]);
  });
  const namesIn = (page, table) => page.locator(`[aria-label="${table}"] tbody tr:visible th > a`).allInnerTexts();

  test('has no dead link, and its rankings are in the markup', () => {
    expect(deadLinks(site)).toEqual([]);
    expect(readFileSync(join(site, 'index.html'), 'utf8')).toMatch(/Official ranking.*>ace<.*>bee<.*>cheap</s);
  });

  test('the front page has official runs first, baselines with no rank, charts and terms, and can be sorted', async () => {
    const { page, errors, requests } = await openPage(join(site, 'index.html'));
    expect(await page.locator('h2').allInnerTexts()).toEqual([
      ...['Official ranking', 'Baselines', 'Provisional ranking'],
      ...['Across paces', 'Score against cost', 'Public and held-out games'],
    ]);
    expect(await namesIn(page, 'Baselines')).toEqual(['person', 'solver']);
    expect(await page.innerText('[aria-label="Baselines"] thead')).not.toContain('Rank');
    const text = await page.innerText('main');
    for (const part of ['5 requests, no price', 'Left out: 1 run', 'waits for the agent', 'answered 95% of its'])
      expect(text).toContain(part);
    expect([errors, requests.filter((url) => !url.startsWith(`file://${site}/assets/`))]).toEqual([[], []]);

    const official = () => namesIn(page, 'Official ranking');
    const cost = page.getByRole('table', { name: 'Official ranking' }).getByRole('button', { name: 'Cost' });
    await cost.click();
    const dearestFirst = await official();
    await cost.click();
    expect([dearestFirst, await official()]).toEqual([
      ['ace', 'bee', 'cheap'],
      ['bee', 'ace', 'cheap'],
    ]);
    await page.getByRole('searchbox').fill('BEE');
    expect([await official(), await namesIn(page, 'Baselines')]).toEqual([['bee'], []]);
    await page.getByRole('link', { name: 'clock:20' }).click();
    expect([await page.innerText('h1'), await official()]).toEqual(['arcade v1, clock:20', ['ace', 'bee']]);
  });

  test("a run's page gives the report's standing, and not what its sheet says of itself", async () => {
    const { page } = await openPage(join(site, 'index.html'));
    const runOf = async (name) => {
      await page.getByRole('link', { name, exact: true }).first().click();
      const text = await page.innerText('main');
      await page.goBack();
      return text;
    };
    expect(await runOf('ace')).toMatch(/Standing\s+official.*SHA256:.*Verified by\s+the league.*2027-01-01 12:00 UTC/s);
    const boast = await runOf('boaster');
    expect(boast).toMatch(/Standing\s+provisional.*No listed verifier/s);
    expect(boast).not.toMatch(/Standing\s+official/);
    await page.getByRole('link', { name: 'clock:60, out of 12' }).click();
    expect(await runOf('helped-solver')).toMatch(/bricks-0\s+rejected.*tick 601.*Next: /s);
  });

  test('two agents are compared game by game, and the address keeps the choice', async () => {
    const { page, errors } = await openPage(join(site, 'index.html'));
    await page.getByRole('link', { name: 'bee', exact: true }).first().click();
    await page.getByRole('link', { name: 'Compare' }).click();
    const leads = () => page.innerText('.stats');
    expect(await leads()).toMatch(/bee.*ace.*A leads in\s+0 games\s+B leads in\s+7 games/s);
    await page.getByLabel('Agent B').selectOption({ label: 'cheap · official' });
    await page.reload();
    expect([await leads(), errors]).toEqual([expect.stringMatching(/bee.*cheap.*A leads in\s+7 games/s), []]);
  });

  test('each kind of page fits, and axe-core finds no serious fault, in light on a desktop and dark on a phone', async () => {
    const { page, overflows } = await openPage(join(site, 'index.html'));
    const looks = [
      ['light', DESKTOP],
      ['dark', PHONE],
    ] as const;
    expect(samplePages(site)).toHaveLength(13);
    for (const [at, file] of samplePages(site).entries()) {
      await page.goto(`file://${site}/${file}`);
      // Each page loads in the look that the last one was left in.
      for (const [colorScheme, viewport] of at % 2 === 0 ? looks : looks.toReversed()) {
        await Promise.all([page.emulateMedia({ colorScheme }), page.setViewportSize(viewport)]);
        const found = [await overflows(), await seriousFaults(page)];
        expect([file, colorScheme, ...found]).toEqual([file, colorScheme, false, []]);
      }
    }
  });
});

test('with 200 long names on 70 games, the front page is small, and a row is seen whole under its headers', async () => {
  const files = siteFiles({ report: buildReport(crowd(base, 200, PACES.slice(0, 2))), detailsOf: expect.unreachable });
  const [site, needed] = [tempDir(), ['index.html', 'assets/site.page.css', 'assets/site.page.js']];
  mkdirSync(join(site, 'assets'));
  for (const file of needed) writeFileSync(join(site, file), await files.get(file)());
  expect(needed.reduce((sum, file) => sum + statSync(join(site, file)).size, 0)).toBeLessThan(300_000);
  const { page } = await openPage(join(site, 'index.html'), { viewport: PHONE });
  for (const viewport of [PHONE, DESKTOP]) {
    await page.setViewportSize(viewport);
    expect(await page.locator('[aria-label="Official ranking"] tbody tr').count()).toBe(200);
    expect(await page.evaluate(inViewAtLastRow)).toEqual({ name: true, score: true, header: true, fits: true });
    expect(await page.innerText('main')).toContain('The chart has the first 8 of 200.');
  }
});

test('hostile words stay text on every page, and name no file', async () => {
  const words = `../"'></title></script><img src=x onerror=alert(1)><script>alert(2)</script>\u202e\x1b[2J`;
  const hostile = (agent, pace) => {
    const sheet = JSON.parse(
      JSON.stringify(made(agent, 0.5, { pace })).replaceAll('game-1', () => JSON.stringify(words).slice(1, -1)),
    );
    sheet.games[0].tags = [words, 'constructor'];
    sheet.cost.currency = words;
    sheet.episodes[0].verdict = 'unscored';
    sheet.episodes[0].problems = [{ code: 'setup-failed', message: words }];
    const text = { played: { model: words, hardware: words }, mode: words, notes: [words] };
    return unsealed({ ...sheet, ...text, rubric: { ...sheet.rubric, name: words } });
  };
  const sheets = [hostile(words, 'ticks:3'), hostile(words, 'clock:6'), hostile('__proto__', 'ticks:3')];
  const site = await siteOf(sheets, { title: words });
  expect(deadLinks(site)).toEqual([]);
  for (const file of pagesIn(site)) {
    expect(file).toMatch(/^[a-z0-9/-]+\.html$/);
    expect(readFileSync(join(site, file), 'utf8')).not.toMatch(/<img|<script>/);
  }
  const { page, errors } = await openPage(join(site, 'index.html'));
  for (const file of samplePages(site)) {
    await page.goto(`file://${site}/${file}`);
    const text = await page.innerText('body');
    expect(text).toContain('<script>alert(2)</script>\\u202e');
    expect([file, text.includes('\u202e'), await page.locator('img').count(), errors]).toEqual([file, false, 0, []]);
  }
});

test('two versions of a rubric, two agents of one name and two runs of one agent are told apart', async () => {
  const again = (agent, sheet) => ({ ...made(agent, 0.5), agent: 'twin', ...sheet });
  const report = buildReport(
    [
      again('a'),
      again('b'),
      again('c', { signers: [{ sealed: 'run', fingerprint: 'SHA256:another', name: null }] }),
      again('d', { rubric: { ...base.rubric, digest: `sha256:${'0'.repeat(64)}` } }),
    ].map(unsealed),
  );
  const text = await formatReport(report, 'md');
  expect(new Set(text.match(/^## arcade.*/gm)).size).toBe(2);
  expect(new Set(text.match(/twin \(key [^|]*/g)).size).toBe(4);
});

test('a response time is rounded, but never onto a limit that it passes', async () => {
  const timed = (agent, p95) => {
    const latency = { p50: 12.36, p95, max: 500, passes: p95 < 200, decisions: 9 };
    return unsealed(made(agent, 0.5, { sheet: { latency } }));
  };
  const text = await formatReport(buildReport([timed('quick', 199.97), timed('slow', 250.08)]), 'md');
  expect(text).toContain('| 12.4 ms | 199.9 ms | yes |');
  expect(text).toContain('| 12.4 ms | 250.1 ms | no |');
});

test('a page is made only when it is asked for, and can be given more sections', async () => {
  const sheet = made('ace', 0.5);
  const asked = [];
  const detailsOf = ({ agent }) => asked.push(agent) && { sheet, more: (root) => `Attempts are in ${root}attempts.` };
  const files = siteFiles({ report: buildReport([sealed(sheet)]), detailsOf });
  expect([await files.get('index.html')(), asked]).toEqual([expect.stringContaining('>ace<'), []]);
  const run = [...files.keys()].find((path) => /^runs.*index/.test(path));
  expect([await files.get(run)(), asked]).toEqual([expect.stringContaining('in ../../attempts.'), ['ace']]);
  const empty = siteFiles({ report: buildReport([]), detailsOf });
  expect(await empty.get('index.html')()).toContain('There is no run yet.');
});
