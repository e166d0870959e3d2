import { hash } from 'node:crypto';
import type { Frame } from '../../../model/engine.js';
import { EvidenceError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import { LIMITS } from '../../../model/limits.js';
import { decodePlainPng, decodePng, isPng } from '../../../replay/plain-png.js';
import { isOpaque } from '../../../system/image.js';
import { frameFile, LEDGER, RESULT } from '../layout.js';
import type { Ledger } from '../ledger.js';

/** How much of an episode's frames is kept in memory between checking their hashes and their pixels. */
const KEPT_BYTES = 64 * 1024 * 1024;

/** The PNG that the agent was shown before a step. */
export type Pictures = (tick: number) => { file: string; png: Buffer };

/** Checks that the folder holds a PNG for each step, with the hash that the ledger gives it, and nothing else. */
export function checkFrameFiles(files: Files, folder: string, { steps }: Ledger): Pictures {
  function read(tick: number): ReturnType<Pictures> {
    const file = frameFile(folder, tick);
    const place = { file, tick };
    if (!files.sizes.has(file)) throw new EvidenceError('file-missing', `${file} is missing.`, place);
    const png = files.read(file, LIMITS.imageBytes);
    if (hash('sha256', png) !== steps[tick]?.frame_sha256) {
      throw new EvidenceError('file-changed', `${file} does not have the hash that the ledger gives it.`, place);
    }
    if (!isPng(png)) throw new EvidenceError('malformed', `${file} is not a PNG.`, place);
    return { file, png };
  }

  const listed = new Set([folder + LEDGER, folder + RESULT]);
  const kept: ReturnType<Pictures>[] = [];
  for (let tick = 0, bytes = 0; tick < steps.length; tick++) {
    const picture = read(tick);
    listed.add(picture.file);
    bytes += picture.png.length;
    if (bytes <= KEPT_BYTES) kept.push(picture);
  }
  for (const file of files.sizes.keys()) {
    if (!file.startsWith(folder) || listed.has(file)) continue;
    const message = `${file} is not in the episode's ledger.`;
    throw new EvidenceError('file-unlisted', message, { file, hint: "Move it out of the episode's folder." });
  }
  return (tick) => kept[tick] ?? read(tick);
}

/** The pixels of any PNG, as stored: no colour profile is applied. */
export async function decodePicture(pictures: Pictures, tick: number): Promise<Frame> {
  const { file, png } = pictures(tick);
  const plain = decodePlainPng(png);
  if (plain) return plain;
  const frame = await decodePng(png);
  if (!frame) throw new EvidenceError('malformed', `${file} is a damaged or oversized PNG.`, { file, tick });
  if (await isOpaque(png)) return frame;
  throw new EvidenceError('frame-differs', `${file} has transparent pixels, which no game shows.`, { file, tick });
}
