import { existsSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { hideHeldOut } from '../grade/held-out.js';
import { digestOf } from '../model/digest.js';
import { EvidenceError, messageOf, UsageError } from '../model/errors.js';
import { type Sheet, validate } from '../model/generated/sheet.js';
import { parseJson } from '../model/json.js';
import { openSeal } from '../sign/seal.js';
import { listedName, readTrust, type Trust, type TrustSource } from '../sign/trust.js';
import { listFolder } from '../store/list-folder.js';
import { readUserFile } from '../system/user-file.js';
import { SHEET, SHEET_SEAL, type SheetFiles } from './write-sheet.js';

/** A sheet with its held-out games hidden. */
export interface ReadSheet {
  sheet: Sheet;
  /** The name of the listed verifier who sealed it. */
  verifier: string | null;
  /** When that verifier sealed it, in ISO 8601. */
  verifiedAt?: string;
}

/** A sheet's file or a folder with sheets under it, a sheet's files with its seal among them, or a sheet alone. */
export type SheetSource = string | SheetFiles | Sheet;

const sealBeside = (file: string) => join(dirname(file), SHEET_SEAL);

function findSheets(path: string): string[] {
  if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) return [path];
  const files = listFolder(path).entries.flatMap((entry) =>
    entry.kind === 'file' && basename(entry.name) === SHEET ? [join(path, entry.path)] : [],
  );
  if (files.length > 0) return files;
  const hint = '`tickproof verify` writes them.';
  throw new UsageError(`There is no ${SHEET} in ${path}.`, { code: 'not-found', hint });
}

/** @throws EvidenceError where the seal does not hold, or is of other bytes. */
function checkSeal(file: string, bytes: Buffer, seal: string | Uint8Array) {
  const { subjects, predicate } = openSeal(seal, ['sheet'], sealBeside(file));
  if (subjects.get(SHEET) === digestOf(bytes)) return predicate;
  const cause = bytes.includes('\r\n') ? " Its line ends are now CRLF, which git's autocrlf does." : '';
  const message = `${file} is refused: it is not the sheet that ${sealBeside(file)} sealed.${cause}`;
  throw new EvidenceError('file-changed', message, { file });
}

function readSheet(
  file: string,
  bytes: Buffer,
  sealed: string | Uint8Array | undefined,
  trust: Trust | null,
): ReadSheet {
  const seal = sealed === undefined ? null : checkSeal(file, bytes, sealed);
  let sheet: Sheet;
  try {
    sheet = parseJson(bytes, validate, file);
  } catch (error) {
    throw new UsageError(`Cannot use a sheet. ${messageOf(error)}`, { cause: error });
  }
  const verifier = seal && listedName(trust, seal.signer, 'verifier');
  return { sheet: hideHeldOut(sheet), verifier, verifiedAt: verifier === null ? undefined : seal?.verifiedAt };
}

function readFromDisk(file: string, trust: Trust | null): ReadSheet {
  const seal = sealBeside(file);
  return readSheet(file, readUserFile(file), existsSync(seal) ? readUserFile(seal) : undefined, trust);
}

function readFromValue(value: SheetFiles | Sheet, trust: Trust | null): ReadSheet {
  const files: SheetFiles = Symbol.iterator in value ? value : new Map([[SHEET, JSON.stringify(value)]]);
  const sheet = files.get(SHEET);
  if (sheet === undefined) throw new UsageError(`There is no ${SHEET} among a sheet's files.`, { code: 'not-found' });
  return readSheet(SHEET, Buffer.from(sheet), files.get(SHEET_SEAL), trust);
}

/**
 * Reads sheets, and checks the seal beside each.
 * @throws EvidenceError for one that was edited after sealing, and UsageError for one that cannot be read.
 */
export function readSheets(sources: readonly SheetSource[], options: { trust?: TrustSource } = {}): ReadSheet[] {
  const trust = options.trust === undefined ? null : readTrust(options.trust);
  return sources.flatMap((source) =>
    typeof source === 'string'
      ? findSheets(source).map((file) => readFromDisk(file, trust))
      : readFromValue(source, trust),
  );
}
