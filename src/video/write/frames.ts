import { mkdtempSync } from 'node:fs';
import { join } from 'node:path';
import type { Engine, Frame, ReplayRequest } from '../../model/engine.js';
import { UnscoredError } from '../../model/errors.js';
import { type FfmpegOutput, type RunningFfmpeg, startFfmpeg } from '../ffmpeg.js';
import { encoding, FINE, KEYFRAME_SECONDS, numberedFiles, numberedIn } from './encoding.js';
import { assembleVideo, indexFiles, type WrittenVideo } from './table.js';

/** Encodes frames at a constant rate. An odd side gains a black line, so that no pixel is lost. */
export function frameWriter(output: FfmpegOutput, fps: number) {
  let ffmpeg: RunningFfmpeg | undefined;
  let size: string | undefined;
  return {
    /** Resolves once the frame's bytes may be reused. Every frame must have the size of the first. */
    async write({ width, height, rgb }: Frame) {
      size ??= `${width}x${height}`;
      if (size !== `${width}x${height}`) {
        throw new UnscoredError('engine-failed', `The engine drew frames of ${size} and of ${width}x${height}.`);
      }
      if (!ffmpeg) {
        const raw = ['-pixel_format', 'rgb24', '-video_size', size, '-framerate', `${fps}`];
        const options = ['-vf', "pad='iw+mod(iw,2)':'ih+mod(ih,2)'", ...encoding(FINE), ...output.options];
        const inputs = [{ source: 'pipe:0', format: 'rawvideo', options: raw }];
        ffmpeg = await startFfmpeg({ inputs, outputs: [{ ...output, options }], seconds: null });
      }
      const { stdin, done } = ffmpeg;
      if (await new Promise((written) => stdin.write(rgb, written))) await done;
    },
    /** Ends the video. @throws FfmpegError, or UnscoredError when ffmpeg is absent. */
    async close() {
      if (!ffmpeg) throw new UnscoredError('engine-failed', 'The engine drew no frame to make a video of.');
      ffmpeg.stdin.end();
      await ffmpeg.done;
    },
    /** Gives it up. It does nothing after `close`. */
    kill: () => ffmpeg?.kill(),
  };
}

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
