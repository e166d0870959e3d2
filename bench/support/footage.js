import { execFileSync } from 'node:child_process';
import { existsSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import sharp from 'sharp';
import { freezeRubric, keyFromSeed } from '../../dist/index.js';
import { work } from './measure.js';
import { REAL_GAMES, RESULT_SECONDS, recordGame } from './real-games.js';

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
const { capture, chunkName, encoding, measureChunk, movieDigest, recordingSeconds, RunWriter } = await import(
  '../../dist/bench-footage.js'
);

export const FFMPEG = process.env.FFMPEG_PATH || 'ffmpeg';
/** What is already in this folder is not made again. */
const INPUTS = resolve(process.env.TICKPROOF_BENCH_INPUTS ?? work);
mkdirSync(INPUTS, { recursive: true });
const input = (name) => join(INPUTS, name);
const ffmpeg = (...args) => execFileSync(FFMPEG, ['-v', 'error', '-y', ...args], { cwd: INPUTS });

const KEY = keyFromSeed(Buffer.alloc(32));
const CLIP_SECONDS = 10;
/** Every two minutes, one clip has a result. */
const ROUND_CLIPS = 12;

/** Gives the path, once `make` has written it whole. */
async function kept(name, make) {
  if (existsSync(input(name))) return input(name);
  const partial = input(`partial-${name}`);
  rmSync(partial, { recursive: true, force: true });
  await make(partial);
  renameSync(partial, input(name));
  return input(name);
}

async function frozen(name, screens, reads) {
  const ladder = [1, 2].map((n) => ({ name: `win ${n}`, points: 50, screen: 'won', reads, repeats: true }));
  const games = { cup: { evidence: 'video', budgetSeconds: 10_800, screens, ladder } };
  const draft = { format: 'tickproof-rubric/1', name: 'cup', version: '1', aggregate: 'mean', games };
  return kept(`${name}.json`, async (path) => {
    writeFileSync(path, JSON.stringify(draft));
    await freezeRubric(path);
  });
}

const board = (rate, [width, height, fps]) =>
  `life=s=32x18:r=${rate}:ratio=0.4:seed=1:life_color=0xd0b070:death_color=0x304050,scale=${width}:${height}:flags=neighbor,drawgrid=w=iw/32:h=ih/18,fps=${fps}`;
const SCENES = {
  // Textured ground that scrolls, under things that move.
  action: ([width, height, fps]) =>
    `mandelbrot=s=${2 * width}x${height}:start_scale=0.02:maxiter=300,trim=end_frame=1,loop=-1:1,setpts=N/${fps}/TB,fps=${fps},crop=${width}:${height}:t*oh/6:0[ground];testsrc2=s=${width}x${height}:r=${fps},colorkey=red:0.7[things];[ground][things]overlay`,
  // Flat colours that change twice a second, and the same with an agent that takes five seconds over a move.
  puzzle: (format) => board(2, format),
  turns: (format) => board(0.2, format),
};

const line = (text, y, size) =>
  `<text x="640" y="${y}" font-family="DejaVu Sans" font-size="${size}" text-anchor="middle" fill="white">${text}</text>`;

async function syntheticRubric() {
  const screens = {};
  for (const [name, text, result] of [
    ['won', 'YOU WIN', 'win'],
    ['lost', 'YOU LOSE', 'loss'],
  ]) {
    const svg = `<svg width="1280" height="720"><rect width="1280" height="720" fill="#235"/>${line(text, 190, 80)}${line('Regular', 305, 44)}</svg>`;
    await kept(`${name}.png`, (path) => sharp(Buffer.from(svg)).toFile(path));
    screens[name] = { like: `${name}.png`, region: [0.25, 0.12, 0.5, 0.2], text, result };
  }
  return frozen('synthetic', screens, { region: [0.25, 0.34, 0.5, 0.12], text: 'Regular' });
}

/** A footage is a rubric, clips of play, and clips of play with a result. `isOwn` is for tickproof's own encoding. */
const synthetic = (scene, format, codec) => async (name) => {
  const rubric = await syntheticRubric();
  const clip = (kind, ...overlay) =>
    kept(`${name}-${kind}.mkv`, (path) =>
      ffmpeg(
        '-f',
        'lavfi',
        '-i',
        SCENES[scene](format),
        ...overlay,
        '-t',
        CLIP_SECONDS,
        ...(codec ?? encoding()),
        path,
      ),
    );
  const graph = `[1]scale=${format[0]}:${format[1]}[screen];[0][screen]overlay=enable='between(t,4.2,7.2)'`;
  const showing = (kind) => clip(kind, '-i', `${kind}.png`, '-filter_complex', graph);
  return { rubric, plays: [await clip('play')], results: [await showing('won'), await showing('lost')], isOwn: !codec };
};

async function real(name) {
  const clips = [0, 1, 2, 3].map((n) => input(`${name}-${n}.mkv`));
  if (!clips.every(existsSync)) recordGame(name, clips);
  const like = `${name}.png`;
  await kept(like, (path) => ffmpeg('-i', clips[3], '-ss', RESULT_SECONDS, '-frames:v', 1, path));
  const { header, text } = REAL_GAMES[name];
  const region = header.map((pixels, n) => pixels / (n % 2 ? 480 : 640));
  const rubric = await frozen(name, { won: { like, region, text, result: 'win' } });
  return { rubric, plays: clips.slice(0, 3), results: clips.slice(3), isOwn: true };
}

const HD_30 = [1280, 720, 30];
const FULL_HD_60 = [1920, 1080, 60];
/** With `veryfast`, which has B-frames, it is what OBS writes unless told otherwise. `ultrafast` has none. */
const x264 = (preset) => ['-c:v', 'libx264', '-preset', preset, '-crf', '23', '-g', '250', '-pix_fmt', 'yuv420p'];

export const FOOTAGE = {
  freedoom: real,
  fifteen: real,
  supertux: real,
  minetest: real,
  action: synthetic('action', HD_30),
  puzzle: synthetic('puzzle', HD_30),
  turns: synthetic('turns', HD_30),
  'import-veryfast': synthetic('action', FULL_HD_60, x264('veryfast')),
  'import-ultrafast': synthetic('action', FULL_HD_60, x264('ultrafast')),
};

/** The clips over and over, as one file and as a sealed run. */
export async function recordingOf(name, seconds) {
  const { rubric, plays, results, isOwn } = await FOOTAGE[name](name);
  const length = seconds / CLIP_SECONDS;
  const clips = Array.from({ length }, (_, n) =>
    (n + 1) % Math.min(ROUND_CLIPS, length) === 0
      ? results[Math.floor(n / ROUND_CLIPS) % results.length]
      : plays[n % plays.length],
  );
  const movie = () => kept(`${name}-${seconds}s.mkv`, (path) => joinClips(clips, path));
  const run = await kept(`${name}-${seconds}s`, async (out) =>
    isOwn ? linkClips(clips, rubric, out) : capture({ rubric, game: 'cup', file: await movie(), out, key: KEY }),
  );
  return { rubric, run, movie, results: clips.filter((clip) => results.includes(clip)).length };
}

function joinClips(clips, path) {
  const list = join(work, 'list.txt');
  writeFileSync(list, clips.map((clip) => `file '${clip}'\nduration ${CLIP_SECONDS}\n`).join(''));
  ffmpeg('-f', 'concat', '-safe', '0', '-i', list, '-c', 'copy', path);
}

/** The clips as the chunks of a sealed run. They are hard links, so that a long one takes no room. */
async function linkClips(clips, rubric, out) {
  const cell = { game: 'cup', seed: null };
  const { digest } = JSON.parse(readFileSync(rubric, 'utf8'));
  const plan = {
    agent: { name: 'bench' },
    pace: null,
    rubric: { name: 'cup', digest },
    cells: [cell],
    witnessed: false,
  };
  const run = await RunWriter.create(out, plan, KEY);
  const episode = await run.begin(cell);
  const measured = new Map();
  const chunks = [];
  for (const [n, clip] of clips.entries()) {
    if (!measured.has(clip)) measured.set(clip, await measureChunk(clip, chunkName(0), 0));
    const start = Math.max(n * CLIP_SECONDS, recordingSeconds(chunks));
    chunks.push({ ...measured.get(clip).chunk, file: chunkName(n), start });
    linkSync(clip, join(episode.scratch, 'chunk'));
    await episode.adopt(chunkName(n), join(episode.scratch, 'chunk'));
  }
  const { width, height } = measured.get(clips[0]);
  const video = { movie: movieDigest(chunks), width, height, keyframeSeconds: 0.5, chunks };
  await episode.finish({ origin: 'live', ended: { how: 'finished' }, wallSeconds: recordingSeconds(chunks), video });
}
