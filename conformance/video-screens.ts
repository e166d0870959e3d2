import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { fileUrl, runFfmpeg } from '../src/video/ffmpeg.js';
import type { Game } from '../tests/video/clips.js';

export interface Label {
  file: string;
  game: string;
  width: number;
  height: number;
  outcome: 'win' | 'loss' | 'none';
  header: string;
  headerRegion: { x: number; y: number; w: number; h: number };
}

export interface Setting {
  name: string;
  /** The height of the game's picture. */
  height: number;
  /** Bars widen the frame to 16:9. */
  bars?: boolean;
  codec: string[];
}

const FPS = 10;

/** A rubric straight from the labels, with a rung for each win. */
export function rubricOf(folder: string, results: Label[]): Game {
  const screens = results.map(({ file, header, outcome, headerRegion: { x, y, w, h } }) => [
    file,
    { like: file, region: [x, y, w, h], text: header, result: outcome },
  ]);
  const wins = results.filter(({ outcome }) => outcome === 'win');
  const ladder = wins.map(({ file }) => ({ name: file, points: 100 / wins.length, screen: file }));
  return {
    rules: { evidence: 'video', budgetSeconds: 600, screens: Object.fromEntries(screens), ladder },
    screenshots: Object.fromEntries(results.map(({ file }) => [file, readFileSync(join(folder, file), 'base64')])),
  };
}

/** Encodes pictures and clips one after another, in the shape of `like`. */
export async function splice(path: string, parts: [file: string, seconds: number][], like: Label, setting: Setting) {
  const even = (size: number) => 2 * Math.round(size / 2);
  const { height, bars, codec } = setting;
  const width = even((height * like.width) / like.height);
  const shape = `scale=${width}:${height},setsar=1,format=yuv420p`;
  const inputs = parts.map(([file]) => ({ source: fileUrl(file), format: file.endsWith('.gif') ? 'gif' : 'png_pipe' }));
  const chains = parts.map(([file, seconds], n) => {
    const frames = file.endsWith('.gif') ? `fps=${FPS},${shape}` : `${shape},loop=-1:1`;
    return `[${n}]${frames},trim=end_frame=${Math.round(seconds * FPS)},settb=1/${FPS},setpts=N[part${n}]`;
  });
  const padding = bars ? `,pad=${even((height * 16) / 9)}:ih:(ow-iw)/2:0` : '';
  const joined = `${parts.map((_, n) => `[part${n}]`).join('')}concat=${parts.length},settb=1/${FPS},setpts=N${padding}`;
  const options = ['-filter_complex', [...chains, joined].join(';'), '-r', `${FPS}`, ...codec];
  await runFfmpeg({ inputs, outputs: [{ target: fileUrl(path), options }] }, text);
}
