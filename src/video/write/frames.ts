import type { Frame } from '../../model/engine.js';
import { UnscoredError } from '../../model/errors.js';
import { type FfmpegOutput, type RunningFfmpeg, startFfmpeg } from '../ffmpeg.js';
import { encoding, FINE } from './encoding.js';

export interface FrameWriter {
  /** Resolves once the frame's bytes may be reused. Every frame must have the size of the first. */
  write(frame: Frame): Promise<void>;
  /** Ends the video. @throws FfmpegError, or UnscoredError when ffmpeg is absent. */
  close(): Promise<void>;
  /** Gives it up. It does nothing after `close`. */
  kill(): void;
}

/** Encodes frames at a constant rate. An odd side gains a black line, so that no pixel is lost. */
export function frameWriter(output: FfmpegOutput, fps: number): FrameWriter {
  let ffmpeg: RunningFfmpeg | undefined;
  let size: string | undefined;
  return {
    async write({ width, height, rgb }) {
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
    async close() {
      if (!ffmpeg) throw new UnscoredError('engine-failed', 'The engine drew no frame to make a video of.');
      ffmpeg.stdin.end();
      await ffmpeg.done;
    },
    kill: () => ffmpeg?.kill(),
  };
}
