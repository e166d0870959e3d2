// The audit page of each arcade game's longest episode: its size, and how long a seek takes in Chromium. The yardstick
// is the usual way to show a replay, an H.264 video of it, which has no exact pixels.
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { arcade, generateKey, loadRubric, record } from '../dist/index.js';
import { launchChromium } from '../scripts/chromium.js';
import { tickproof, work } from './support/measure.js';

const LIMIT = 10_800;
const SEEKS = 60;
const SCROLLER = 'rally';

/** Each moves the pointer at every tick, which makes the longest logs. One also plays, for games that end if left. */
const fidget = ({ tick }) => [`move ${(tick * 7) % 640} ${(tick * 13) % 480}`];
const PLAYERS = [
  fidget,
  (session, solve) => [...fidget(session), ...solve().filter((action) => /^(down|up) /.test(action))],
];

function engineWith(player) {
  return {
    ...arcade,
    start(game, seed, limitTicks) {
      const session = arcade.start(game, seed, limitTicks);
      const own = session.solve.bind(session);
      session.solve = (ticksPerTurn) => player(session, () => own(ticksPerTurn));
      return session;
    },
  };
}

function lengthWith(player, game) {
  const session = engineWith(player).start(game, '0', LIMIT);
  for (; session.outcome === 'unfinished'; session.step()) for (const action of session.solve(1)) session.act(action);
  return session.tick;
}

/** In the page: the milliseconds from asking for each tick until its frame is on the canvas and checked. */
async function seekViewer(ticks) {
  const [player, field] = ['player', 'position'].map((id) => document.getElementById(id));
  const times = [];
  for (const tick of ticks) {
    await new Promise(requestAnimationFrame);
    const began = performance.now();
    await new Promise((shown) => {
      const observer = new MutationObserver(() => player.dataset.shown === `${tick}` && shown(observer.disconnect()));
      observer.observe(player, { attributes: true });
      field.value = tick;
      field.dispatchEvent(new KeyboardEvent('keydown', { key: 'Enter' }));
    });
    times.push(performance.now() - began);
    if (!player.textContent.includes('checked against its digest'))
      throw new Error(`Tick ${tick} was not drawn right.`);
  }
  return times;
}

async function seekVideo(ticks) {
  const video = document.querySelector('video');
  const times = [];
  for (const tick of ticks) {
    const began = performance.now();
    video.currentTime = tick / 60;
    await new Promise((sought, failed) => Object.assign(video, { onseeked: sought, onerror: failed }));
    times.push(performance.now() - began);
  }
  return times;
}

/** The end and the tick before it, which is the longest replay of all, and then ticks scattered over the episode. */
const ticksFor = (last) => [
  0,
  last,
  last - 1,
  ...Array.from({ length: SEEKS }, (_, n) => Math.floor(last * ((n * 0.618034 + 0.3) % 1))),
];

function show(name, ticks, file, times, made) {
  const sorted = times.toSorted((a, b) => a - b);
  const figures = { megabytes: statSync(file).size / 1e6, median: sorted[sorted.length >> 1], cpu: made.cpu };
  const cells = [
    ticks,
    figures.megabytes.toFixed(2),
    figures.median.toFixed(1),
    sorted.at(-1).toFixed(1),
    made.cpu.toFixed(1),
  ];
  console.log(name.padEnd(14) + cells.map((cell) => `${cell}`.padStart(12)).join(''));
  return figures;
}

const browser = await launchChromium();
const page = await browser.newPage();
const key = generateKey(join(work, 'key.pem'));
console.log(
  ''.padEnd(14) + ['ticks', 'MB', 'median ms', 'worst ms', 'CPU s'].map((name) => name.padStart(12)).join(''),
);
for (const game of Object.keys(loadRubric('arcade').rubric.games)) {
  const [player] = PLAYERS.toSorted((a, b) => lengthWith(b, game) - lengthWith(a, game));
  const [out, html] = [join(work, game), join(work, `${game}.html`)];
  const options = { agent: 'builtin:solver', pace: 'ticks:1', engine: engineWith(player), games: [game], key, out };
  const [{ ticks }] = (await record(options)).episodes;
  const made = tickproof(['audit', out, game, '--html', html]);
  await page.goto(pathToFileURL(html).href);
  await page.waitForSelector('.strip[aria-busy="false"]');
  const ours = show(game, ticks, html, await page.evaluate(seekViewer, ticksFor(ticks)), made);
  if (game !== SCROLLER) continue;

  const mp4 = join(work, 'film.mp4');
  const filmed = tickproof(['audit', out, game, '--mp4', mp4]);
  writeFileSync(html, `<video muted src="data:video/mp4;base64,${readFileSync(mp4, 'base64')}"></video>`);
  await page.goto(pathToFileURL(html).href);
  const video = show('  as a video', ticks, mp4, await page.evaluate(seekVideo, ticksFor(ticks)), filmed);
  const ratio = (name) => (video[name] / ours[name]).toFixed(1);
  console.log(
    `  the video is ${ratio('megabytes')}x the size, takes ${ratio('median')}x as long to seek and ${ratio('cpu')}x to make`,
  );
}
await browser.close();
