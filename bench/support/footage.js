import { execFileSync } from 'node:child_process';
import { linkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import sharp from 'sharp';
import { freezeRubric, keyFromSeed } from '../../dist/index.js';
import { work } from './measure.js';

// A capture of three hours takes three hours, so its parts are put together here with the recorder's own code.
const root = fileURLToPath(new URL('../..', import.meta.url));
const parts = ['video/chunks', 'video/write/encoding', 'formats/native/write/run-writer', 'record/capture/capture'];
await build({
  stdin: { contents: parts.map((part) => `export * from './src/${part}.ts';`).join('\n'), resolveDir: root },
  outfile: join(root, 'dist/bench-footage.js'),
  bundle: true,
  platform: 'node',
  format: 'esm',
  packages: 'external',
});
const { capture, chunkName, encoding, measureChunk, movieDigest, RunWriter } = await import(
  '../../dist/bench-footage.js'
);

export const FFMPEG = process.env.FFMPEG_PATH || 'ffmpeg';
export const RUBRIC = join(work, 'rubric.json');
const KEY = keyFromSeed(Buffer.alloc(32));
const CLIP_SECONDS = 10;
/** A result every two minutes, wins and losses in turn. */
const ROUND = [...Array(11).fill('play'), 'lost', ...Array(11).fill('play'), 'won'];

const SIZE = 's=1280x720:r=30';
const board = (rate) =>
  `life=s=32x18:r=${rate}:ratio=0.4:life_color=0xd0b070:death_color=0x304050,scale=1280:720:flags=neighbor,drawgrid=w=40:h=40,fps=30`;
export const FOOTAGE = {
  // Textured ground that scrolls, under things that move.
  action: `mandelbrot=s=2560x720:start_scale=0.02:maxiter=300,trim=end_frame=1,loop=-1:1,setpts=N/30/TB,fps=30,crop=1280:720:t*120:0[ground];testsrc2=${SIZE},colorkey=red:0.7[things];[ground][things]overlay`,
  // Flat colours that change twice a second, and the same with an agent that takes five seconds over a move.
  puzzle: board(2),
  turns: board(0.2),
};
/** What OBS writes unless told otherwise. */
const IMPORTED = ['-c:v', 'libx264', '-preset', 'veryfast', '-crf', '23', '-g', '250', '-pix_fmt', 'yuv420p'];

const ffmpeg = (...args) => execFileSync(FFMPEG, ['-v', 'error', '-y', ...args], { cwd: work });

const line = (text, y, size) =>
  `<text x="640" y="${y}" font-family="DejaVu Sans" font-size="${size}" text-anchor="middle" fill="white">${text}</text>`;
const screens = {};
for (const [name, text, result] of [
  ['won', 'YOU WIN', 'win'],
  ['lost', 'YOU LOSE', 'loss'],
]) {
  const svg = `<svg width="1280" height="720"><rect width="1280" height="720" fill="#235"/>${line(text, 190, 80)}${line('Regular', 305, 44)}</svg>`;
  await sharp(Buffer.from(svg)).toFile(join(work, `${name}.png`));
  screens[name] = { like: `${name}.png`, region: [0.25, 0.12, 0.5, 0.2], text, result };
}
const reads = { region: [0.25, 0.34, 0.5, 0.12], text: 'Regular' };
const ladder = [1, 2].map((n) => ({ name: `win ${n}`, points: 50, screen: 'won', reads, repeats: true }));
const games = { cup: { evidence: 'video', budgetSeconds: 10_800, screens, ladder } };
writeFileSync(
  RUBRIC,
  JSON.stringify({ format: 'tickproof-rubric/1', name: 'cup', version: '1', aggregate: 'mean', games }),
);
const { digest } = await freezeRubric(RUBRIC);

/** Ten seconds each of play, of play with a win, and of play with a loss. Gives the prefix of their files. */
export function encodeClips(footage, own) {
  const prefix = `${footage}-${own ? 'own' : 'imported'}`;
  const input = ['-f', 'lavfi', '-i', FOOTAGE[footage]];
  const output = (name) => ['-t', `${CLIP_SECONDS}`, ...(own ? encoding() : IMPORTED), `${prefix}-${name}.mkv`];
  const shown = "overlay=enable='between(t,4.2,7.2)'";
  const graph = `[0]split=3[play][a][b];[a][1]${shown}[won];[b][2]${shown}[lost]`;
  const outputs = ['play', 'won', 'lost'].flatMap((name) => ['-map', `[${name}]`, ...output(name)]);
  ffmpeg(...input, '-i', 'won.png', '-i', 'lost.png', '-filter_complex', graph, ...outputs);
  return prefix;
}

const clipsOf = (prefix, minutes) =>
  Array.from({ length: (minutes * 60) / CLIP_SECONDS }, (_, n) =>
    join(work, `${prefix}-${ROUND[n % ROUND.length]}.mkv`),
  );

/** The clips, over and over, as one file. */
export function movieOf(prefix, minutes) {
  const list = clipsOf(prefix, minutes).map((clip) => `file '${clip}'\nduration ${CLIP_SECONDS}\n`);
  writeFileSync(join(work, 'list.txt'), list.join(''));
  ffmpeg('-f', 'concat', '-safe', '0', '-i', 'list.txt', '-c', 'copy', `${prefix}.mkv`);
  return join(work, `${prefix}.mkv`);
}

export async function importedRun(movie) {
  await capture({ rubric: RUBRIC, game: 'cup', file: movie, out: `${movie}.run`, key: KEY });
  return `${movie}.run`;
}

/** The clips as the chunks of a sealed run. They are hard links, so that a long one takes no room. */
export async function linkedRun(prefix, minutes) {
  const cell = { game: 'cup', seed: null };
  const plan = {
    agent: { name: 'bench' },
    pace: null,
    rubric: { name: 'cup', digest },
    cells: [cell],
    witnessed: false,
  };
  const run = await RunWriter.create(join(work, `${prefix}-${minutes}`), plan, KEY);
  const episode = await run.begin(cell);
  const measured = new Map();
  const chunks = [];
  for (const [n, clip] of clipsOf(prefix, minutes).entries()) {
    if (!measured.has(clip)) measured.set(clip, await measureChunk(clip, chunkName(0), 0));
    chunks.push({ ...measured.get(clip).chunk, file: chunkName(n), start: n * CLIP_SECONDS });
    linkSync(clip, join(episode.scratch, 'chunk'));
    await episode.adopt(chunkName(n), join(episode.scratch, 'chunk'));
  }
  const video = { movie: movieDigest(chunks), width: 1280, height: 720, keyframeSeconds: 0.5, chunks };
  await episode.finish({ origin: 'live', ended: { how: 'finished' }, wallSeconds: minutes * 60, video });
  return run.folder;
}
