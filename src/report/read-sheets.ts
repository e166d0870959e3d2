import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hideHeldOut } from '../grade/held-out.js';
import { digestOf } from '../model/digest.js';
import { EvidenceError, messageOf, UsageError } from '../model/errors.js';
import { type Sheet, validate } from '../model/generated/sheet.js';
import type { Predicate } from '../model/generated/statement.js';
import { parseJson } from '../model/json.js';
import { openSeal } from '../sign/seal.js';
import { listedName, readTrust, type Trust } from '../sign/trust.js';
import { listFolder } from '../store/list-folder.js';
import { readUserFile } from '../system/user-file.js';
import { SHEET, SHEET_SEAL } from './write-sheet.js';

/** A sheet with its held-out games hidden. */
export interface ReadSheet {
  sheet: Sheet;
  /** The name of the listed verifier who sealed it. */
  verifier: string | null;
  /** When that verifier sealed it, in ISO 8601. */
  verifiedAt?: string;
}

function sheetFiles(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const files = listFolder(path).entries.flatMap((entry) =>
    entry.kind === 'file' && basename(entry.name) === SHEET ? [join(path, entry.path)] : [],
  );
  if (files.length === 0) throw new UsageError(`There is no ${SHEET} in ${path}. \`tickproof verify\` writes them.`);
  return files;
}

/** @throws EvidenceError where there is a seal beside the sheet, and it does not hold or is of other bytes. */
function sealOf(file: string, bytes: Buffer): Predicate | null {
  const sealFile = join(dirname(file), SHEET_SEAL);
  if (!existsSync(sealFile)) return null;
  const { subjects, predicate } = openSeal(readUserFile(sealFile), ['sheet'], sealFile);
  if (subjects.get(SHEET) === digestOf(bytes)) return predicate;
  const cause = bytes.includes('\r\n') ? " Its line ends are now CRLF, which git's autocrlf does." : '';
  throw new EvidenceError('file-changed', `${file} is refused: it is not the sheet that ${sealFile} sealed.${cause}`, {
    file,
  });
}

function readSheet(file: string, trust: Trust | null): ReadSheet {
  const bytes = readUserFile(file);
  const seal = sealOf(file, bytes);
  let sheet: Sheet;
  try {
    sheet = parseJson(bytes, validate, file);
  } catch (error) {
    throw new UsageError(`Cannot use a sheet. ${messageOf(error)}`, { cause: error });
  }
  const verifier = seal && listedName(trust, seal.signer, 'verifier');
  return { sheet: hideHeldOut(sheet), verifier, verifiedAt: verifier === null ? undefined : seal?.verifiedAt };
}

/**
 * Reads sheets from files, or from anywhere under folders, and checks the seal beside each.
 * @throws EvidenceError for one that was edited after sealing, and UsageError for one that cannot be read.
 */
export function readSheets(paths: readonly string[], options: { trust?: string } = {}): ReadSheet[] {
  const trust = options.trust === undefined ? null : readTrust(options.trust);
  return paths.flatMap(sheetFiles).map((file) => readSheet(file, trust));
}
