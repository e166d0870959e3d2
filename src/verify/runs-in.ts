import { join } from 'node:path';
import type { ArchivePart, Format, FoundRun } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { compareText } from '../model/cell.js';
import { TickproofError } from '../model/errors.js';
import type { Problem } from '../model/problems.js';
import { filesOf } from '../store/files.js';
import { type Listing, rootedAt } from '../store/source.js';

/** The comment of a bundle's zip, by which it is still known when its seal has been taken out. */
export const BUNDLE_COMMENT = 'tickproof bundle';

/** A run that has been found and not yet read. */
export interface Located extends FoundRun {
  format: Format;
  /** The run's folder on disk, or null in a zip. */
  folder: string | null;
  isBundle: boolean;
  /** The folder of the one episode that was asked for. */
  only: string | null;
  /** Litter that was passed over, by its path in the run. */
  skipped: string[];
  /** What is wrong in the files that were packaged with it. */
  problems?: Problem[];
}

export interface Unreadable {
  shown: string;
  error: TickproofError;
}

export type Candidate = Located | Unreadable | ArchivePart;

export interface Search {
  /** A temporary folder, for archives that come in parts. It is asked for only then. */
  scratch(): string;
  onNotice?(notice: string): void;
}

export function runsIn(listing: Listing, shown: string, isZip: boolean, isBundle = false): Located[] {
  const files = filesOf(listing);
  const candidates = FORMATS.flatMap((format) => format.find(files).map((root) => ({ format, root })));
  candidates.sort((a, b) => compareText(a.root, b.root));
  const runs: Located[] = [];
  let outer: string | undefined;
  for (const { format, root } of candidates) {
    if (outer !== undefined && root.startsWith(outer)) continue;
    outer = root;
    const skipped = listing.skipped.filter((name) => name.startsWith(root) || name === '__MACOSX');
    runs.push({
      shown: root === '' ? shown : join(shown, root.slice(0, -1)),
      format,
      source: rootedAt(listing, root),
      folder: isZip ? null : join(listing.path, root),
      isBundle,
      only: null,
      skipped: skipped.map((name) => (name.startsWith(root) ? name.slice(root.length) : name)),
    });
  }
  return runs;
}

export async function runsInZip(path: string, shown: string): Promise<(Located | ArchivePart)[]> {
  const { listZip } = await import('../store/list-zip.js');
  const listing = await listZip(path, shown);
  for (const format of FORMATS) {
    const part = await format.archivePart?.(listing, shown);
    if (part) return [part];
  }
  return runsIn(listing, shown, true, listing.comment === BUNDLE_COMMENT);
}

export async function attempt<T>(shown: string, find: () => Promise<T[]>): Promise<(T | Unreadable)[]> {
  try {
    return await find();
  } catch (error) {
    if (error instanceof TickproofError) return [{ shown, error }];
    throw error;
  }
}
