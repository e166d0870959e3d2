import { execFile } from 'node:child_process';
import { existsSync, renameSync } from 'node:fs';
import { promisify } from 'node:util';

const sized = (share: number) => `scale=2*trunc(iw*${share}/2):2*trunc(ih*${share}/2)`;
const DESKTOP = 'pad=1280:800:334:142:0x3a6ea5';

/** What is done to a recording before it is graded: a filter, and H.264's rate factor. */
export const VARIANTS: Record<string, [filter: string, crf: number]> = {
  'as played': ['null', 18],
  moved: ['pad=iw+40:ih+12:40:12,crop=iw-40:ih:0:0', 23],
  'on a desktop': [DESKTOP, 23],
  'at 0.8, on a desktop': [`${sized(0.8)},${DESKTOP}`, 23],
  'at 1.25, on a desktop': [`${sized(1.25)},pad=1280:800:120:30:0x3a6ea5`, 23],
  'compressed hard': ['null', 35],
  'at 1.1, on a desktop, compressed hard': [`${sized(1.1)},pad=1280:800:200:90:0x3a6ea5`, 35],
};

export async function makeVariant(file: string, name: string): Promise<string> {
  const [filter, crf] = VARIANTS[name];
  const made = file.replace(/\.mkv$/, `-${name.replace(/\W+/g, '-')}.mkv`);
  if (existsSync(made)) return made;
  const codec = ['-c:v', 'libx264', '-preset', 'superfast', '-crf', `${crf}`, '-g', '50', '-threads', '1'];
  await promisify(execFile)('ffmpeg', ['-v', 'error', '-y', '-i', file, '-vf', filter, ...codec, `${made}.part.mkv`]);
  renameSync(`${made}.part.mkv`, made);
  return made;
}
