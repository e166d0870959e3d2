import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine, Frame, ReplayRequest } from '../../model/engine.js';
import { KEYFRAME_SECONDS, numberedFiles, numberedIn } from './encoding.js';
import { frameWriter } from './frames.js';
import { assembleVideo, indexFiles, type WrittenVideo } from './table.js';

const CHUNK_SECONDS = 60;

/**
 * Plays an episode again into chunks under `scratch`. Frame n, counted through all of them, shows tick n.
 * It runs in game time, whatever the pace was.
 * @throws as `Engine.replay` does, and UnscoredError when ffmpeg is absent or the engine draws nothing.
 */
export async function writeReplayVideo(engine: Engine, request: ReplayRequest, scratch: string): Promise<WrittenVideo> {
  const folder = mkdtempSync(join(scratch, 'chunks-'));
  const writer = frameWriter(numberedFiles(folder, ['-segment_time', `${CHUNK_SECONDS}`]), engine.ticksPerSecond);
  try {
    const each = (_: number, frame: Frame) => writer.write(frame);
    await engine.replay(request, { frames: { from: 0, to: request.ticks, each } });
    await writer.close();
  } finally {
    writer.kill();
  }
  return assembleVideo(await indexFiles(numberedIn(folder)), KEYFRAME_SECONDS);
}
