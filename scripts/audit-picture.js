// Redraws docs/images/audit.png: the viewer as it opens on the disputed episode of the fixtures.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { openAudit } from '../dist/index.js';
import { launchChromium } from './chromium.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), 'tickproof-picture-'));
const file = join(folder, 'audit.html');
const audit = await openAudit('fixtures/runs/disputed', 'bricks-0');
await audit.writeHtml(file).finally(audit.close);

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1160, height: 1100 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(file).href);
  const { y, height } = await (await page.waitForSelector('#player[data-ready]')).boundingBox();
  const shot = await page.screenshot({ clip: { x: 0, y: 0, width: 1160, height: y + height + 16 } });
  await sharp(shot).png({ palette: true, dither: 0 }).toFile('docs/images/audit.png');
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
