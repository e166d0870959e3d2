import { existsSync, readFileSync, rmSync } from 'node:fs';
import { arch, hostname, platform } from 'node:os';
import { join } from 'node:path';
import { digestOf } from '../model/digest.js';
import { noting } from '../model/errors.js';
import type { Sheet } from '../model/generated/sheet.js';
import { formatJson } from '../model/json.js';
import { writeAllWhole } from '../model/write-whole.js';
import { makeSeal, type SigningKey } from '../sign/seal.js';
import { sigstoreBundle } from '../sign/sigstore.js';
import { sheetHtml, sheetMarkdown } from './sheet.js';

export const SHEET = 'sheet.json';
export const SHEET_SEAL = 'sheet.seal.json';
const SIGSTORE = 'sheet.sigstore.json';

/** The pictures of the sheet that was in the folder before, which may be of a game that is now held out. */
function earlierPictures(folder: string): string[] {
  const file = join(folder, SHEET);
  const text = existsSync(file) ? readFileSync(file, 'utf8') : '';
  return [...text.matchAll(/"(thumbnails\/[^"/]+\/[^"/]+)"/g)].flatMap(([, name]) =>
    name && !name.includes('..') ? [name] : [],
  );
}

async function systemTools({ episodes }: Sheet): Promise<Record<string, string>> {
  if (!episodes.some(({ checks }) => checks.includes('chunks'))) return {};
  const ffmpeg = await noting([], (await import('../video/ffmpeg.js')).ffmpegVersion);
  return ffmpeg ? { ffmpeg } : {};
}

/** Writes a sheet in each form, with its pictures. With a key it adds the seals, which hold the time and the host. */
export async function writeSheet(
  folder: string,
  sheet: Sheet,
  pictures: Record<string, string> = {},
  key?: SigningKey,
): Promise<void> {
  const files = new Map<string, Uint8Array | string>([
    ...Object.entries(pictures).map(([name, base64]): [string, Buffer] => [name, Buffer.from(base64, 'base64')]),
    [SHEET, formatJson(sheet)],
    ['sheet.md', sheetMarkdown(sheet)],
    ['sheet.html', sheetHtml(sheet, pictures)],
  ]);
  if (key) {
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
  const outdated = [SHEET_SEAL, SIGSTORE, ...earlierPictures(folder)].filter((name) => !files.has(name));
  writeAllWhole([...files].map(([name, data]) => [join(folder, name), data]));
  for (const name of outdated) rmSync(join(folder, name), { force: true });
}
