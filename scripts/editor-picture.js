// Redraws docs/images/editor.png: the rubric editor, on a recording of one of the arcade's games.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readdirSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import sharp from 'sharp';
import { editRubric } from '../dist/index.js';
import { launchChromium } from './chromium.js';

/** The corners of "YOU WIN!", as fractions of the frame. */
const HEADER = [0.26, 0.44, 0.74, 0.57];

process.chdir(fileURLToPath(new URL('..', import.meta.url)));
const folder = mkdtempSync(join(tmpdir(), 'tickproof-picture-'));
const [run, video] = [join(folder, 'run'), join(folder, 'win.mkv')];
const recording = [
  'record',
  '--agent',
  'builtin:solver',
  '--ticks',
  '3',
  '--games',
  'balloons',
  '--video',
  '--out',
  run,
];
execFileSync('bin/tickproof', recording, { env: { ...process.env, XDG_CONFIG_HOME: folder } });
const chunks = join(run, 'balloons-0', 'video');
// An episode ends on the first frame of its result, which a real game would leave up.
const held = ['-vf', 'tpad=stop_mode=clone:stop_duration=2,fps=10'];
execFileSync('ffmpeg', ['-v', 'error', '-i', join(chunks, readdirSync(chunks).sort().at(-1)), ...held, video]);

const editor = await editRubric(join(folder, 'balloons.json'), { recordings: [video] });
const browser = await launchChromium();
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, deviceScaleFactor: 1.5 });
  await page.goto(editor.url);
  const slider = page.getByRole('slider');
  await slider.fill(`${(await slider.getAttribute('max')) - 1000}`);
  await page.getByRole('button', { name: 'Take as a Win' }).click();
  const { x, y, width, height } = await page.getByRole('application').boundingBox();
  await page.mouse.move(x + HEADER[0] * width, y + HEADER[1] * height);
  await page.mouse.down();
  await page.mouse.move(x + HEADER[2] * width, y + HEADER[3] * height);
  await page.mouse.up();
  await page.getByRole('button', { name: 'Back to the recording' }).click();
  for (const text of ['100 of 100 points', 'meets', 'Ready to freeze']) await page.getByText(text).waitFor();
  await sharp(await page.screenshot({ fullPage: true }))
    .png({ palette: true, dither: 0 })
    .toFile('docs/images/editor.png');
} finally {
  await browser.close();
  await editor.close();
  rmSync(folder, { recursive: true });
}
