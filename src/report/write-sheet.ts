import { existsSync, readdirSync, rmSync } from 'node:fs';
import { arch, hostname, platform } from 'node:os';
import { join } from 'node:path';
import { digestOf } from '../model/digest.js';
import { TickproofError, UsageError, unlessProblem, type Wording, worded } from '../model/errors.js';
import type { Sheet } from '../model/generated/sheet.js';
import { formatJson } from '../model/json.js';
import type { KeySource } from '../sign/keys.js';
import { makeSeal, sigstoreBundle } from '../sign/seal.js';
import { isLitter } from '../store/source.js';
import { currentPath, writeTogether } from '../system/write-together.js';
import { openSheetFile, type StoredSheet } from './read-sheets.js';
import { sheetHtml, sheetMarkdown } from './sheet.js';
import { checkSheetSize, lossInReplacing, SHEET, SHEET_SEAL, type SheetFiles } from './sheet-folder.js';

const SIGSTORE = 'sheet.sigstore.json';
const PICTURE = /^([a-z]+-\d+|\d+-[a-z]+)\.jpg$/;

/** Takes away the pictures of an earlier sheet, and their folders: they may be of a game that is now held out. */
function removeOtherPictures(folder: string, kept: Record<string, string>): void {
  const root = join(folder, 'thumbnails');
  if (!existsSync(root)) return;
  for (const episode of readdirSync(root, { withFileTypes: true }).filter((each) => each.isDirectory())) {
    const names = readdirSync(join(root, episode.name)).filter((name) => !isLitter(name));
    const outdated = names.filter((name) => PICTURE.test(name) && !(`thumbnails/${episode.name}/${name}` in kept));
    for (const name of outdated) rmSync(join(root, episode.name, name));
    if (outdated.length > 0 && outdated.length === names.length) rmSync(join(root, episode.name), { recursive: true });
  }
}

async function systemTools({ episodes }: Sheet): Promise<Record<string, string>> {
  if (!episodes.some(({ checks }) => checks.includes('chunks'))) return {};
  const ffmpeg = await unlessProblem((await import('../video/ffmpeg.js')).ffmpegVersion);
  return ffmpeg ? { ffmpeg } : {};
}

/** A sheet in each form, with its pictures. With a key it adds the seals, which hold the time and the host. */
export async function sheetFiles(
  sheet: Sheet,
  pictures: Record<string, string> = {},
  keySource?: KeySource,
): Promise<SheetFiles> {
  const json = formatJson(sheet);
  checkSheetSize(json, `The sheet of ${sheet.agent}`);
  const files = new Map<string, Uint8Array | string>([
    ...Object.entries(pictures).map(([name, base64]): [string, Buffer] => [name, Buffer.from(base64, 'base64')]),
    [SHEET, json],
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

/** One that cannot be read, or whose seal does not hold, is no loss. */
function sheetIn(folder: string): StoredSheet | null {
  try {
    return openSheetFile(join(folder, SHEET));
  } catch (error) {
    if (error instanceof TickproofError) return null;
    throw error;
  }
}

const UNSEALED: Wording = (option) => `it is sealed, and the new one is not. Give ${option('key')}`;

/**
 * Replaces a folder's sheet, all its files as one. A sealed sheet that is the same stays as it is.
 * @throws UsageError, and changes nothing, where the new sheet is a lesser one.
 */
export async function writeSheet(
  folder: string,
  sheet: Sheet,
  pictures: Record<string, string> = {},
  key?: KeySource,
): Promise<void> {
  const files = await sheetFiles(sheet, pictures, key);
  const replaces = existsSync(currentPath(folder, SHEET));
  const kept = replaces ? sheetIn(folder) : null;
  const losesSeal = key === undefined && !!kept?.seal;
  if (losesSeal && kept?.seal?.subjects.get(SHEET) === digestOf(formatJson(sheet))) return;
  const loss = (kept && lossInReplacing(kept.sheet, sheet)) ?? (losesSeal ? UNSEALED : null);
  if (loss) {
    const message: Wording = (option) =>
      `Kept the sheet in ${folder}: ${worded(loss, option)}, or remove that sheet to have it replaced.`;
    throw new UsageError(message, { code: 'conflict' });
  }
  writeTogether(folder, files, () => {
    if (key === undefined) for (const name of [SHEET_SEAL, SIGSTORE]) rmSync(join(folder, name), { force: true });
    if (replaces) removeOtherPictures(folder, pictures);
  });
}
