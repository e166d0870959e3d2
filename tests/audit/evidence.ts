import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { openAudit } from '../../src/audit/audit.js';
import { validate } from '../../src/model/generated/audit.js';
import { conform } from '../../src/model/json.js';
import { capture } from '../../src/record/capture/capture.js';
import { record } from '../../src/record/record.js';
import { decodePlainPng } from '../../src/replay/plain-png.js';
import { freezeAs } from '../../src/rubric/freeze.js';
import { playEpisode, writeRun } from '../ggbench/evidence.js';
import { encodePng } from '../ggbench/png.js';
import { cleared, newRun, playAttempts, QUEST, rubricWith } from '../saves/support.js';
import { openPage } from '../support/browser.js';
import { ROOT, tempDir } from '../support/cli.js';
import { editText, KEY, reseal } from '../support/runs.js';
import { encode, game, panel, play, step } from '../video/clips.js';
import { snow } from './snow.js';

export const DISPUTED = join(ROOT, 'fixtures/runs/disputed');
/** Its bricks-0 got unlogged help from tick 600, which first shows in this frame. */
export const PARTING = 601;
export const HOSTILE = '=1+1<script>alert(1)</script>\x1b[2J**b**';

/** Opens an audit until the test ends, and checks its report against the schema. */
export async function audited(path, episode, options = {}) {
  const audit = await openAudit(path, episode, options);
  onTestFinished(audit.close);
  conform(JSON.parse(JSON.stringify(audit.report)), validate, 'the report');
  return audit;
}

/** Opens the viewer, and adds `shown`, which waits for a position's frames, and `pixels`, which reads a pane. */
export async function viewing(target, options = {}) {
  const opened = await openPage(target, options);
  const { page } = opened;
  const pane = (name) => page.locator(`[data-pane="${name}"]`);
  const shown = (position) => page.waitForSelector(`#player[data-shown="${position}"]`);
  async function pixels(name) {
    const base64 = await pane(name)
      .locator('canvas')
      .evaluate((canvas: HTMLCanvasElement) => {
        const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
        let bytes = '';
        for (let at = 0; at < data.length; at += 4) bytes += String.fromCharCode(data[at], data[at + 1], data[at + 2]);
        return btoa(bytes);
      });
    return Buffer.from(base64, 'base64');
  }
  async function goTo(text, position = text) {
    await page.fill('#position', `${text}`);
    await page.keyboard.press('Enter');
    await shown(position);
  }
  return { ...opened, pane, shown, pixels, goTo };
}

export async function htmlOf(audit) {
  const file = join(tempDir(), 'audit é.html');
  await audit.writeHtml(file);
  return file;
}

/** Replaces the digests of frames from one tick on with those that `change` gives, and seals the run again. */
export function forgeFrames(run, id, from, change = () => 'f'.repeat(64)) {
  editText(join(run, id, 'frames.txt'), (text) =>
    text.replace(/^(\d+) (\w+)$/gm, (line, tick) => (Number(tick) < from ? line : `${tick} ${change(Number(tick))}`)),
  );
  return reseal(run);
}

export const SNOW_TICKS = 400;

/** A run of an engine in another process, and the options that replay it. */
export async function snowRun() {
  const rules = { evidence: 'replay', engine: 'snow', version: '1', frameDigest: 'rgb', limitTicks: SNOW_TICKS };
  const rubric = await rubricWith({ storm: rules });
  const out = join(tempDir(), 'run');
  await record({ agent: 'builtin:idle', pace: 'clock:60', engine: snow, rubric, key: KEY, out });
  const engines = { snow: `'${process.execPath}' '${join(ROOT, 'tests/audit/snow.js')}'` };
  return { run: out, options: { rubric, engines } };
}

/** GeneralGameBench's coin-run, with some pixels of one picture changed and the ledger made to match. */
export function retouchedRun(tick, pixels = [5000, 5001, 5160]) {
  const episode = playEpisode({ horizon: 40 });
  const frame = decodePlainPng(episode.frames[tick]);
  const honest = Buffer.from(frame.rgb);
  for (const pixel of pixels) frame.rgb[pixel * 3] ^= 1;
  episode.frames[tick] = encodePng(frame);
  return { run: writeRun(join(tempDir(), 'run'), [episode]), honest, retouched: Buffer.from(frame.rgb) };
}

/**
 * A recording in chunks of 3 s: a flash at 1.9 s, a win at 4.2 s, a loss at 7.2 s, and a win cut off at 11.8 s.
 * `between` is the play between those last two.
 */
export async function filmedRun({ between = 3.6 } = {}) {
  const folder = tempDir();
  const { rules, screenshots } = await game(['Beginner', 'Regular']);
  for (const [name, base64] of Object.entries(screenshots)) writeFileSync(join(folder, name), base64, 'base64');
  const [rubric, file, inputs, out] = ["it's a cup.json", 'play.mkv', 'inputs.jsonl', 'run'].map((name) =>
    join(folder, name),
  );
  await freezeAs(
    { format: 'tickproof-rubric/1', name: 'cup', version: '1', aggregate: 'mean', games: { cup: rules } },
    rubric,
  );
  const won = panel('YOU WIN', 'Beginner');
  const script = [
    step(play, 1.9),
    step(won, 0.2),
    step(play, 2.1),
    step(won, 1),
    step(play, 2),
    step(panel('YOU LOSE'), 1),
  ];
  await encode(file, [...script, step(play, between), step(panel('YOU WIN', 'Regular'), 0.2)], { fps: 10 });
  const events = [1, 2.5, 4, 9].map((seconds) =>
    JSON.stringify({ seconds, action: seconds === 4 ? HOSTILE : { key: 'kick' } }),
  );
  writeFileSync(inputs, `${events.join('\n')}\n`);
  await capture({ rubric, game: 'cup', file, inputs, out, key: KEY, chunkSeconds: 3 });
  return { run: out, rubric };
}

/** Freezes a rubric of recorded games, and captures each game's script into one run. */
export async function capturedRun(games, screenshots, scripts) {
  const folder = tempDir();
  for (const [name, base64] of Object.entries(screenshots))
    writeFileSync(join(folder, name), base64 as string, 'base64');
  const [rubric, out] = [join(folder, 'rubric.json'), join(folder, 'run')];
  await freezeAs({ format: 'tickproof-rubric/1', name: 'films', version: '1', aggregate: 'mean', games }, rubric);
  for (const [name, script] of Object.entries(scripts)) {
    const [file, inputs] = [join(folder, `${name}.mkv`), join(folder, `${name}.jsonl`)];
    await encode(file, script as never, { fps: 10 });
    // A harness may well name one game in the log of another.
    writeFileSync(inputs, `${JSON.stringify({ seconds: 0.5, action: `one of ${Object.keys(scripts)}` })}\n`);
    await capture({ rubric, game: name, file, inputs, out, key: KEY });
  }
  return { run: out, rubric };
}

/** Saves in which levels 1, 2 and 4 were cleared. */
export async function savedRun() {
  const rubric = await rubricWith({ quest: QUEST });
  const run = await newRun(rubric);
  const snapshots = [
    ['start', 0, {}],
    ['interval', 30, cleared(1)],
    ['end', 60, cleared(1, 2, 4)],
  ];
  await playAttempts(run, 'quest', [{ snapshots }]);
  return { run: run.folder, rubric };
}
