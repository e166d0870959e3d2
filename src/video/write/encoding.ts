import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { isLitter } from '../../store/source.js';
import { type FfmpegOutput, fileUrl } from '../ffmpeg.js';

export const KEYFRAME_SECONDS = 0.5;

/** H.264 with half-size colour planes needs even sides. Cutting a line keeps text sharp, as scaling would not. */
export const EVEN_SIDES = "crop='iw-mod(iw,2)':'ih-mod(ih,2)':0:0";

/** A fixed quantiser gives a still screen the same keyframe each time, which grading then decodes only once. */
const SCREEN = ['-qp', '26', '-coder', 'cavlc'];
/** For frames that will be compared with a replay, or that were lossy already. */
export const FINE = ['-crf', '18'];

const slotOf = (time: string) => `floor(${time}/${KEYFRAME_SECONDS}+0.001)`;

/**
 * How tickproof encodes. The first frame of each half second is a keyframe and no other is, so grading decodes
 * nothing else. Each frame keeps its time, and leaves the encoder at once.
 */
export function encoding(quality = SCREEN): string[] {
  const keys = `expr:isnan(prev_forced_t)+gt(${slotOf('t')},${slotOf('prev_forced_t')})`;
  return [
    ...['-c:v', 'libx264', '-preset', 'superfast', '-tune', 'zerolatency', ...quality, '-pix_fmt', 'yuv420p'],
    ...['-force_key_frames', keys, '-x264-params', 'keyint=infinite:scenecut=0', '-fps_mode', 'passthrough'],
  ];
}

/** An output of numbered Matroska files in `folder`, which keep their timestamps and none of the source's tags. */
export function numberedFiles(folder: string, options: string[]): FfmpegOutput {
  return {
    target: `${fileUrl(folder).replaceAll('%', '%%')}/%06d.mkv`,
    options: [...options, '-map_metadata', '-1', '-map_chapters', '-1', '-f', 'segment', '-segment_format', 'matroska'],
  };
}

/** The files that such an output has made, in order. */
export function numberedIn(folder: string): string[] {
  return readdirSync(folder)
    .filter((name) => !isLitter(name))
    .sort()
    .map((name) => join(folder, name));
}

/** An output of one MP4 file that any player can show, whatever its name. */
export function mp4File(path: string): FfmpegOutput {
  return { target: fileUrl(path), options: ['-movflags', '+faststart', '-f', 'mp4'] };
}
