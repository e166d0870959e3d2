import { execFileSync } from 'node:child_process';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import puppeteer, { type Browser } from 'puppeteer-core';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { crowdedSite, deadLinks, inViewAtLastRow } from '../tests/site/support.js';
import { DESKTOP, PHONE, seriousFaults } from '../tests/support/browser.js';
import { tempDir, tickproof } from '../tests/support/cli.js';
import { FIXTURE } from '../tests/support/runs.js';

const TYPES = { '.html': 'text/html', '.css': 'text/css', '.js': 'text/javascript' };
/** GitHub Pages serves a project's site under the repository's name. */
const PREFIX = '/leaderboard/';

const site = tempDir();
const server = createServer(async ({ url }, response) => {
  const body = url.startsWith(PREFIX) && (await readFile(join(site, url.slice(PREFIX.length))).catch(() => null));
  response.writeHead(body ? 200 : 404, { 'content-type': TYPES[extname(url)] ?? 'text/plain' }).end(body || '');
});
let crowded: string;

beforeAll(async () => {
  const sheets = tempDir();
  await tickproof(['verify', FIXTURE, '--out', sheets]);
  expect((await tickproof(['report', sheets, '--site', site, '--evidence', FIXTURE])).code).toBe(0);
  crowded = await crowdedSite(200);
  await new Promise((listening) => server.listen(0, '127.0.0.1', listening));
});
afterAll(() => server.close());

test('no link is dead in a site of 800 runs on 70 games', () => {
  expect([deadLinks(site), deadLinks(crowded)]).toEqual([[], []]);
});

// Playwright drives only its own build of Firefox. Puppeteer drives any, through WebDriver BiDi.
describe.each([
  ['firefox-esr', { browser: 'firefox' }],
  ['chromium', { args: process.getuid() === 0 ? ['--no-sandbox'] : [] }],
])('in %s', (program, options) => {
  let browser: Browser;
  beforeAll(async () => {
    const executablePath = execFileSync('which', [program], { encoding: 'utf8' }).trim();
    browser = await puppeteer.launch({ executablePath, timeout: 120_000, ...options });
  });
  afterAll(() => browser?.close());

  async function open(url, viewport = DESKTOP) {
    const page = await browser.newPage();
    onTestFinished(() => page.close());
    const errors = [];
    page.on('pageerror', (error) => errors.push(error.message));
    await page.setViewport(viewport);
    await page.goto(url);
    return { page, errors };
  }

  test.each([
    ['a disk', () => pathToFileURL(join(site, 'index.html')).href],
    ['a web host', () => `http://127.0.0.1:${server.address().port}${PREFIX}index.html`],
  ])('from %s, a visitor goes from a row to its run, to a replay, to one tick, and back', async (_, front) => {
    const { page, errors } = await open(front());
    const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
    await follow('tbody th a');
    const run = page.url();
    expect(await seriousFaults(page)).toEqual([]);
    await follow('a[aria-label="Watch bricks-0"]');
    await page.waitForFunction(() => Number(document.querySelector('#position').value) > 5);
    expect(await seriousFaults(page)).toEqual([]);
    await page.click('#play');
    await page.keyboard.press('g');
    await page.keyboard.type('300\n');
    await page.waitForFunction(() => location.hash === '#tick=300');
    const colours = await page.$eval('#panes canvas', (canvas) => {
      const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
      return new Set(new Uint32Array(data.buffer)).size;
    });
    expect(colours).toBeGreaterThan(3);
    expect(await page.$eval('#panes', (panes) => panes.textContent)).not.toContain('drew it differently');
    await follow('a[href$="index.html"][href*="runs/"]');
    expect(page.url()).toBe(run);
    await follow('.brand');
    expect([page.url(), errors]).toEqual([front(), []]);
  });

  test.each([PHONE, DESKTOP])('among 200 long names in %j, a row is seen whole under its headers', async (viewport) => {
    const { page } = await open(pathToFileURL(join(crowded, 'index.html')).href, viewport);
    expect(await page.evaluate(inViewAtLastRow)).toEqual({ name: true, score: true, header: true, fits: true });
    expect(await seriousFaults(page)).toEqual([]);
  });
});
