// Redraws docs/images/trial.png: the viewer on a trial of Freedoom, which a script plays first.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import sharp from 'sharp';
import { launchChromium } from './chromium.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), 'tickproof-picture-'));
const [run, file] = [join(folder, 'run'), join(folder, 'audit.html')];
const tickproof = (...args) =>
  execFileSync('bin/tickproof', args, { stdio: 'inherit', env: { ...process.env, XDG_CONFIG_HOME: folder } });

const agent = 'node conformance/desktop-6/player.mjs freedoom first';
tickproof('record', '--rubric=desktop-6', '--games=freedoom', `--agent=${agent}`, '--name=script', `--out=${run}`);
tickproof('audit', run, 'freedoom', '--at=0:00:04', `--html=${file}`);

const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1160, height: 1300 }, deviceScaleFactor: 1.5 });
  await page.goto(pathToFileURL(file).href);
  const { y, height } = await (await page.waitForSelector('#player[data-shown]')).boundingBox();
  // The strip of small pictures is drawn after the frame, and the page does not say when it is whole.
  await page.waitForTimeout(5000);
  const shot = await page.screenshot({ clip: { x: 0, y: 0, width: 1160, height: y + height + 6 } });
  await sharp(shot).png({ palette: true, dither: 0 }).toFile('docs/images/trial.png');
} finally {
  await browser.close();
  rmSync(folder, { recursive: true });
}
