import { mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import sharp from 'sharp';
import { onTestFinished } from 'vitest';
import { gradeScreens } from '../../src/evidence/screens/grade.js';
import { asCaptured } from '../../src/formats/native/captured.js';
import type { SealedEpisode } from '../../src/formats/native/check/context.js';
import { checkRecording } from '../../src/formats/native/check/video-chunks.js';
import { remembered } from '../../src/model/collections.js';
import { collectProblem } from '../../src/model/errors.js';
import type { Findings } from '../../src/model/findings.js';
import { verdictOf, withHintInMessage } from '../../src/model/problems.js';
import type { Screenshots, VideoRules } from '../../src/model/rubric.js';
import type { OpenFootage } from '../../src/screens/scan/footage.js';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import {
  type Chunk,
  chunkName,
  measureChunk,
  movieDigest,
  recordingSeconds,
  type VideoTable,
} from '../../src/video/chunks.js';
import { fileUrl, startFfmpeg } from '../../src/video/ffmpeg.js';

export const [WIDTH, HEIGHT] = [480, 270];
export const HEADER = [0.25, 0.12, 0.5, 0.2];
export const LINE = [0.25, 0.34, 0.5, 0.12];
export const FOOTER = [0.25, 0.6, 0.5, 0.2];

/** What is on screen: an SVG drawing, or one for each moment. */
export type Scene = string | ((seconds: number) => string);
export type Step = [scene: Scene, seconds: number];
export type Script = Step[];

export const step = (scene: Scene, seconds: number): Step => [scene, seconds];

export const words = (text: string, y: number, size: number, fill = 'white') =>
  `<text x="240" y="${y}" font-family="DejaVu Sans" font-weight="bold" font-size="${size}" text-anchor="middle" fill="${fill}">${text}</text>`;

export function panel(header: string, line = '', footer = ''): string {
  const ground =
    '<rect width="480" height="270" fill="#123"/><rect x="90" y="20" width="300" height="220" fill="#246"/>';
  return ground + words(header, 70, 30, 'gold') + words(line, 115, 20) + words(footer, 200, 30);
}

export function play(seconds: number): string {
  const ball = `<circle cx="${40 + ((Math.floor(seconds * 5) * 50) % 400)}" cy="80" r="18" fill="white"/>`;
  return `<rect width="480" height="270" fill="#273"/><rect y="200" width="480" height="70" fill="#753"/>${ball}`;
}

export const BLACK = '<rect width="480" height="270"/>';

export function draw(drawing: string) {
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${HEIGHT}">${drawing}</svg>`;
  return sharp(Buffer.from(svg)).removeAlpha();
}

const pngOf = remembered(async (drawing: string) => (await draw(drawing).png().toBuffer()).toString('base64'));

export async function screenshots(drawings: Record<string, string>): Promise<Screenshots> {
  const shots: Screenshots = {};
  for (const [name, drawing] of Object.entries(drawings)) shots[name] = await pngOf(drawing);
  return shots;
}

export interface Game {
  rules: VideoRules;
  screenshots: Screenshots;
}

/** A game with a win and a loss in one layout. Each text is a rung's line, and null is a rung that any win pays. */
export async function game(lines: (string | null)[], more: Partial<VideoRules> = {}): Promise<Game> {
  const ladder = lines.map((text, n) => ({
    name: `rung ${n + 1}`,
    points: 100 / lines.length,
    screen: 'won',
    ...(text === null ? { repeats: true } : { reads: { region: LINE, text } }),
  }));
  const screens: VideoRules['screens'] = {
    won: { like: 'won.png', region: HEADER, text: 'YOU WIN', result: 'win' },
    lost: { like: 'lost.png', region: HEADER, text: 'YOU LOSE', result: 'loss' },
  };
  return {
    rules: { evidence: 'video', budgetSeconds: 600, screens, ladder, ...more },
    screenshots: await screenshots({ 'won.png': panel('YOU WIN', lines[0] ?? ''), 'lost.png': panel('YOU LOSE') }),
  };
}

export interface Encoding {
  extension?: 'mkv' | 'mp4' | 'ts' | 'webm';
  fps?: number;
  filters?: string;
  options?: string[];
}

const H264 = ['-c:v', 'libx264', '-preset', 'superfast', '-threads', '1', '-sc_threshold', '0'];
/** As tickproof records: a keyframe each half second. */
export const OWN = [...H264, '-bf', '0', '-force_key_frames', 'expr:gte(t,n_forced/2)'];
/** As other recorders do: few keyframes, and frames that no other refers to. */
export const FOREIGN = [...H264, '-bf', '3', '-g', '75'];

export const pixelsOf = remembered((drawing: string) => draw(drawing).raw().toBuffer());

/** The drawing in each frame. */
export const drawingsOf = (script: Script, fps: number) =>
  script.flatMap(([scene, seconds]) =>
    Array.from({ length: Math.round(seconds * fps) }, (_, n) => (typeof scene === 'string' ? scene : scene(n / fps))),
  );

export async function encode(
  path: string,
  script: Script,
  { fps = 30, filters = 'null', options = OWN }: Encoding = {},
) {
  const raw = ['-pixel_format', 'rgb24', '-video_size', `${WIDTH}x${HEIGHT}`, '-framerate', `${fps}`];
  const output = ['-vf', filters, '-fps_mode', 'passthrough', '-pix_fmt', 'yuv420p', ...options];
  const ffmpeg = await startFfmpeg({
    inputs: [{ source: 'pipe:0', format: 'rawvideo', options: raw }],
    outputs: [{ target: fileUrl(path), options: output }],
  });
  for (const drawing of drawingsOf(script, fps)) ffmpeg.stdin.write(await pixelsOf(drawing));
  ffmpeg.stdin.end();
  await ffmpeg.done;
}

/** An episode's folder, under an awkward name, with its record. */
export interface Taped {
  root: string;
  record: SealedEpisode['record'] & { video: VideoTable };
  /** Gives its pictures, where ffmpeg does not. */
  open?: OpenFootage;
}

/** Makes an episode of chunks, each written by a function that is given its path. */
export async function tapeWith(
  writers: ((path: string) => Promise<unknown>)[],
  extension?: Encoding['extension'],
): Promise<Taped> {
  const root = mkdtempSync(join(tmpdir(), "tickproof l'été: "));
  onTestFinished(() => rmSync(root, { recursive: true }));
  mkdirSync(join(root, 'cup', 'video'), { recursive: true });
  const chunks: Chunk[] = [];
  let size: { width: number; height: number } | undefined;
  for (const [n, write] of writers.entries()) {
    const file = chunkName(n, extension);
    await write(join(root, 'cup', file));
    const { chunk, ...measured } = await measureChunk(join(root, 'cup', file), file, recordingSeconds(chunks));
    chunks.push(chunk);
    size ??= measured;
  }
  const video = { movie: movieDigest(chunks), width: 1, height: 1, ...size, keyframeSeconds: 0.5, chunks };
  const cell = { format: 'tickproof-episode/1', run: video.movie, game: 'cup', seed: null } as const;
  return {
    root,
    record: {
      ...cell,
      origin: 'imported',
      ended: 'finished',
      wallSeconds: null,
      interruptions: [],
      attempts: [],
      video,
    },
  };
}

export function tape(scripts: Script[], encoding: Encoding = {}): Promise<Taped> {
  return tapeWith(
    scripts.map((script) => (path) => encode(path, script, encoding)),
    encoding.extension,
  );
}

export function checkingOf({ root, record }: Taped, { rules, screenshots }: Game): SealedEpisode {
  const files = filesOf(listFolder(root));
  return {
    files,
    episode: { id: 'cup', folder: 'cup/', game: 'cup', seed: null, problems: [], expected: null },
    pace: null,
    rules,
    screenshots,
    engine: () => Promise.reject(new Error('A recording needs no engine.')),
    findings: { checks: [], problems: [], score: null, ticks: null },
    record: structuredClone(record),
    timeouts: null,
  };
}

export function capturedOf({ root, record }: Taped) {
  return asCaptured(filesOf(listFolder(root)), { id: 'cup', folder: 'cup/' }, record);
}

export interface Graded extends Findings {
  verdict: string;
  codes: string[];
  /** Each result, as its screen and the rung that it paid. */
  seen: string[];
}

export async function grade(taped: Taped, rubric: Game): Promise<Graded> {
  const context = checkingOf(taped, rubric);
  const { findings } = context;
  await collectProblem(findings.problems, async () => {
    await checkRecording(context);
    findings.checks.push('chunks');
    Object.assign(findings, await gradeScreens(capturedOf(taped), rubric.rules, rubric.screenshots, taped.open));
    findings.checks.push('screens');
  });
  findings.problems = findings.problems.map(withHintInMessage);
  const seen = findings.video?.results.map(({ screen, rung }) => (rung ? `${screen}: ${rung}` : screen)) ?? [];
  return { ...findings, verdict: verdictOf(findings.problems), codes: findings.problems.map(({ code }) => code), seen };
}
