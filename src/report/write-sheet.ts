import { existsSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { arch, hostname, platform } from 'node:os';
import { join } from 'node:path';
import { digestOf } from '../model/digest.js';
import { unlessProblem } from '../model/errors.js';
import type { Sheet } from '../model/generated/sheet.js';
import { formatJson } from '../model/json.js';
import type { KeySource } from '../sign/keys.js';
import { makeSeal, sigstoreBundle } from '../sign/seal.js';
import { writeAllWhole } from '../system/write-whole.js';
import { sheetHtml, sheetMarkdown } from './sheet.js';

export const SHEET = 'sheet.json';
export const SHEET_SEAL = 'sheet.seal.json';
const SIGSTORE = 'sheet.sigstore.json';
const PICTURE = /^([a-z]+-\d+|\d+-[a-z]+)\.jpg$/;

/** Takes away the pictures of an earlier sheet, and their folders: they may be of a game that is now held out. */
function removeOtherPictures(folder: string, kept: Record<string, string>): void {
  const root = join(folder, 'thumbnails');
  if (!existsSync(root)) return;
  for (const episode of readdirSync(root, { withFileTypes: true }).filter((each) => each.isDirectory())) {
    const names = readdirSync(join(root, episode.name));
    const outdated = names.filter((name) => PICTURE.test(name) && !(`thumbnails/${episode.name}/${name}` in kept));
    for (const name of outdated) rmSync(join(root, episode.name, name));
    if (outdated.length > 0 && outdated.length === names.length) rmdirSync(join(root, episode.name));
  }
}

async function systemTools({ episodes }: Sheet): Promise<Record<string, string>> {
  if (!episodes.some(({ checks }) => checks.includes('chunks'))) return {};
  const ffmpeg = await unlessProblem((await import('../video/ffmpeg.js')).ffmpegVersion);
  return ffmpeg ? { ffmpeg } : {};
}

/** A sheet's files, by their paths from its folder. */
export type SheetFiles = ReadonlyMap<string, Uint8Array | string>;

/** A sheet in each form, with its pictures. With a key it adds the seals, which hold the time and the host. */
export async function sheetFiles(
  sheet: Sheet,
  pictures: Record<string, string> = {},
  keySource?: KeySource,
): Promise<SheetFiles> {
  const files = new Map<string, Uint8Array | string>([
    ...Object.entries(pictures).map(([name, base64]): [string, Buffer] => [name, Buffer.from(base64, 'base64')]),
    [SHEET, formatJson(sheet)],
    ['sheet.md', sheetMarkdown(sheet)],
    ['sheet.html', sheetHtml(sheet, pictures)],
  ]);
  if (keySource !== undefined) {
    const key = (await import('../sign/keys.js')).loadKey(keySource);
    const host = {
      name: hostname(),
      system: `${platform()} ${arch()}`,
      node: process.versions.node,
      ...(await systemTools(sheet)),
    };
    const subjects = [...files].map(([name, data]): [string, string] => [name, digestOf(data)]);
    const seal = makeSeal('sheet', subjects, { verifiedAt: new Date().toISOString(), host }, key);
    files.set(SHEET_SEAL, seal).set(SIGSTORE, sigstoreBundle(seal, key.publicKey));
  }
  return files;
}

/** Writes a sheet's files, and takes away those of an earlier sheet that it does not have. */
export async function writeSheet(
  folder: string,
  sheet: Sheet,
  pictures: Record<string, string> = {},
  key?: KeySource,
): Promise<void> {
  const files = await sheetFiles(sheet, pictures, key);
  const replaces = existsSync(join(folder, SHEET));
  writeAllWhole([...files].map(([name, data]) => [join(folder, name), data]));
  if (key === undefined) for (const name of [SHEET_SEAL, SIGSTORE]) rmSync(join(folder, name), { force: true });
  if (replaces) removeOtherPictures(folder, pictures);
}
