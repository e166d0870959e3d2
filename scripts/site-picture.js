// Redraws docs/images/site.png: the front page of a site of made-up agents.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { joinSheets, publishSite, verify } from '../dist/index.js';
import { launchChromium } from './chromium.js';
import { madeUpSheet, PACES } from './made-up-sheets.js';

const SKILLS = { planner: 0.86, 'tree-search': 0.74, 'vision-large': 0.63, 'vision-small': 0.41, reflex: 0.22 };

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), 'tickproof-picture-'));
const { sheet: base } = await verify('fixtures/runs/clock60');
const sheets = Object.entries(SKILLS).flatMap(([agent, skill]) =>
  PACES.map((pace) => ({ sheet: madeUpSheet(base, { agent, pace, skill, games: 14 }), verifier: 'the league' })),
);
await publishSite(joinSheets(sheets), folder, { title: 'Example league' });

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1200, height: 1400 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(join(folder, 'index.html')).href);
  const { y, height } = await page.locator('.chart').first().boundingBox();
  const shot = await page.screenshot({ clip: { x: 0, y: 0, width: 1200, height: y + height + 10 } });
  await sharp(shot).png({ palette: true, dither: 0 }).toFile('docs/images/site.png');
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
