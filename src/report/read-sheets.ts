import { type Dirent, readdirSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { compareText } from '../model/cell.js';
import { digestOf } from '../model/digest.js';
import { EvidenceError, messageOf, TickproofError, UsageError } from '../model/errors.js';
import { type Sheet, validate } from '../model/generated/sheet.js';
import { decodeText, parseJsonText } from '../model/json.js';
import { LIMITS } from '../model/limits.js';
import { openSeal, type Seal } from '../sign/seal.js';
import { listedName, readTrust, type Trust, type TrustSource, trustOver } from '../sign/trust.js';
import { isLitter } from '../store/source.js';
import { causeOf, readFailureCode, readUserFile } from '../system/user-file.js';
import { currentPath, isStaging } from '../system/write-together.js';
import { type Distrust, distrustOf } from './distrust.js';
import { publicSheet } from './public-sheet.js';
import { checkSheetSize, SHEET, SHEET_SEAL, type SheetFiles } from './sheet-folder.js';

/** A sheet with its held-out games hidden. */
export interface ReadSheet {
  sheet: Sheet;
  /** The name of the listed verifier who sealed it. */
  verifier: string | null;
  /** When that verifier sealed it, in ISO 8601. */
  verifiedAt?: string;
  /** When it was sealed, or else when its file was written, in milliseconds. It only puts sheets in order. */
  madeAt?: number;
  file?: string;
  /** Only where there is a trust file. */
  distrust?: Distrust;
}

/** A sheet's file or a folder with sheets under it, a sheet's files with its seal among them, or a sheet alone. */
export type SheetSource = string | SheetFiles | Sheet;

export interface ReadSheetsOptions {
  trust?: TrustSource;
  /** Hears of each sheet or folder that cannot be used, and the rest are then read. Without it, the error is thrown. */
  onSetAside?(error: TickproofError): void;
}

/** A sheet as it is stored, with a seal that holds or with none. */
export interface StoredSheet {
  sheet: Sheet;
  seal: Seal<'sheet'> | null;
  file?: string;
  writtenAt?: number;
}

const sealBeside = (file: string) => join(dirname(file), SHEET_SEAL);

function cannotRead(path: string, error: unknown): UsageError {
  return new UsageError(`Cannot read ${path}: ${causeOf(error)}.`, { code: readFailureCode(error), cause: error });
}

/** Links are not followed. */
function* sheetsUnder(folder: string): Generator<string | UsageError> {
  let children: Dirent[];
  try {
    children = readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    return yield cannotRead(folder, error);
  }
  const file = join(folder, SHEET);
  const isWaiting = children.some(({ name }) => isStaging(name)) && currentPath(folder, SHEET) !== file;
  if (isWaiting || children.some((each) => each.name === SHEET && each.isFile())) yield file;
  const folders = children.filter((each) => each.isDirectory() && !isLitter(each.name) && !isStaging(each.name));
  for (const name of folders.map((each) => each.name).sort(compareText)) yield* sheetsUnder(join(folder, name));
}

/** A path that leads to no sheet is a slip in the call, and would silently shorten a leaderboard. */
function findSheets(path: string): (string | UsageError)[] {
  try {
    if (!statSync(path).isDirectory()) return [path];
  } catch (error) {
    if (basename(path) === SHEET && currentPath(dirname(path), SHEET) !== join(path)) return [path];
    throw cannotRead(path, error);
  }
  const files = [...sheetsUnder(path)];
  if (files.length > 0) return files;
  const hint = '`tickproof verify` writes them.';
  throw new UsageError(`There is no ${SHEET} in ${path}.`, { code: 'not-found', hint });
}

/** @throws EvidenceError where the seal does not hold, or is of other bytes. */
function checkSeal(file: string, bytes: Buffer, text: string | Uint8Array): Seal<'sheet'> {
  const seal = openSeal(text, ['sheet'], sealBeside(file));
  if (seal.subjects.get(SHEET) === digestOf(bytes)) return seal;
  const cause = bytes.includes('\r\n') ? " Its line ends are now CRLF, which git's autocrlf does." : '';
  const message = `${file} is refused: it is not the sheet that ${sealBeside(file)} sealed.${cause}`;
  throw new EvidenceError('file-changed', message, { file });
}

function openSheet(file: string, bytes: Buffer, sealed: string | Uint8Array | undefined): StoredSheet {
  const seal = sealed === undefined ? null : checkSeal(file, bytes, sealed);
  try {
    const text = decodeText(bytes, file);
    checkSheetSize(text, file);
    return { sheet: parseJsonText(text, validate, file), seal };
  } catch (error) {
    throw new UsageError(`Cannot use a sheet. ${messageOf(error)}`, { cause: error });
  }
}

function openFiles(file: string): StoredSheet {
  const sheet = currentPath(dirname(file), basename(file));
  const seal = currentPath(dirname(file), SHEET_SEAL);
  const bytes = readUserFile(sheet, LIMITS.sheetBytes);
  try {
    const sealed = statSync(seal, { throwIfNoEntry: false })?.isFile()
      ? readUserFile(seal, LIMITS.sealBytes)
      : undefined;
    return { ...openSheet(file, bytes, sealed), file, writtenAt: statSync(sheet).mtimeMs };
  } catch (error) {
    throw error instanceof TickproofError ? error : cannotRead(file, error);
  }
}

/** @throws EvidenceError for one that was edited after sealing, and UsageError for one that cannot be read. */
export function openSheetFile(file: string): StoredSheet {
  try {
    return openFiles(file);
  } catch (error) {
    // `verify` may have replaced the sheet between the reading of one file and the next. A pipe has no second reading.
    if (basename(file) !== SHEET) throw error;
    return openFiles(file);
  }
}

function openValue(value: SheetFiles | Sheet): StoredSheet {
  const files: SheetFiles = Symbol.iterator in value ? value : new Map([[SHEET, JSON.stringify(value)]]);
  const sheet = files.get(SHEET);
  if (sheet === undefined) throw new UsageError(`There is no ${SHEET} among a sheet's files.`, { code: 'not-found' });
  return openSheet(SHEET, Buffer.from(sheet), files.get(SHEET_SEAL));
}

/** Opens each sheet in turn, as it is stored. */
export function* storedSheets(
  sources: readonly SheetSource[],
  onSetAside: ReadSheetsOptions['onSetAside'],
): Generator<StoredSheet> {
  const found = sources.flatMap<SheetSource | UsageError>((each) =>
    typeof each === 'string' ? findSheets(each) : [each],
  );
  for (const each of found) {
    try {
      if (each instanceof UsageError) throw each;
      yield typeof each === 'string' ? openSheetFile(each) : openValue(each);
    } catch (error) {
      if (!onSetAside || !(error instanceof TickproofError)) throw error;
      onSetAside(error);
    }
  }
}

function judge({ sheet, seal, file, writtenAt }: StoredSheet, trust: Trust | null): ReadSheet {
  const verifier = seal && listedName(trustOver(trust, seal.digest), seal.predicate.signer, 'verifier');
  const sealedAt = seal?.predicate.verifiedAt;
  return {
    sheet: publicSheet(sheet),
    verifier,
    verifiedAt: verifier === null ? undefined : sealedAt,
    madeAt: Date.parse(sealedAt ?? '') || writtenAt,
    file,
    distrust: trust ? distrustOf(sheet, trust) : undefined,
  };
}

/** Reads sheets as `readSheets` does, one at a time, so that they need not all be in memory. */
export function* eachSheet(sources: readonly SheetSource[], options: ReadSheetsOptions = {}): Generator<ReadSheet> {
  const trust = options.trust === undefined ? null : readTrust(options.trust);
  for (const stored of storedSheets(sources, options.onSetAside)) yield judge(stored, trust);
}

/**
 * Reads sheets, checks the seal beside each, and holds every key behind it against the trust file.
 * @throws EvidenceError for one that was edited after sealing, and UsageError for one that cannot be read.
 */
export function readSheets(sources: readonly SheetSource[], options: ReadSheetsOptions = {}): ReadSheet[] {
  return [...eachSheet(sources, options)];
}
