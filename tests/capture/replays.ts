import { basename, dirname, join } from 'node:path';
import type { Frame, ReplayRequest } from '../../src/model/engine.js';
import { arcade } from '../../src/replay/arcade.js';
import { replayerOf } from '../../src/replay/live.js';
import { filesOf } from '../../src/store/files.js';
import { listFolder } from '../../src/store/list-folder.js';
import { checkFileAgainstReplay } from '../../src/video/against-replay.js';
import { fileUrl, startFfmpeg } from '../../src/video/ffmpeg.js';
import { LIMIT, type Player, solver } from '../games/players.js';
import { tempDir } from '../support/cli.js';

export const engine = replayerOf(arcade);

/** Plays at most `ticks` of a game, and gives the request that replays them. */
export function played(game: string, seed: string, ticks: number, player: Player = solver(3)): ReplayRequest {
  const session = arcade.start(game, seed, LIMIT);
  const inputs = [];
  while (session.outcome === 'unfinished' && session.tick < ticks) {
    for (const action of player(session)) {
      inputs.push({ tick: session.tick, action });
      session.act(action);
    }
    session.step();
  }
  return { game, seed, limitTicks: LIMIT, options: {}, inputs, ticks: session.tick };
}

export async function framesOf(request: ReplayRequest, from = 0): Promise<Frame[]> {
  const frames: Frame[] = [];
  const each = (_, frame: Frame) => void frames.push({ ...frame, rgb: frame.rgb.slice() });
  await engine.replay(request, { frames: { from, to: request.ticks, each } });
  return frames;
}

/** Encodes frames as another program would, with libx264's veryfast preset, and gives the file's path. */
export async function foreignVideo(frames: Frame[], options: string[] = [], fps = 60): Promise<string> {
  const path = join(tempDir(), 'recording.mp4');
  const raw = [
    '-pixel_format',
    'rgb24',
    '-video_size',
    `${frames[0].width}x${frames[0].height}`,
    '-framerate',
    `${fps}`,
  ];
  const x264 = ['-c:v', 'libx264', '-preset', 'veryfast', '-threads', '1', '-pix_fmt', 'yuv420p', ...options];
  const ffmpeg = await startFfmpeg({
    inputs: [{ source: 'pipe:0', format: 'rawvideo', options: raw }],
    outputs: [{ target: fileUrl(path), options: x264 }],
  });
  for (const { rgb } of frames) ffmpeg.stdin.write(rgb);
  ffmpeg.stdin.end();
  await ffmpeg.done;
  return path;
}

export const checkFile = (request: ReplayRequest, path: string, by = engine) =>
  checkFileAgainstReplay(by, request, filesOf(listFolder(dirname(path))), basename(path));
