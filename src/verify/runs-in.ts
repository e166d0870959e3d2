import { join } from 'node:path';
import type { ArchivePart, Format, FoundRun } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { compareText } from '../model/cell.js';
import { errnoOf, TickproofError, UsageError, withLead } from '../model/errors.js';
import type { Problem } from '../model/problems.js';
import { filesOf } from '../store/files.js';
import { entriesUnder, type Listing, parentOf, rootedAt } from '../store/source.js';
import { causeOf } from '../system/user-file.js';

/** The comment of a bundle's zip, by which it is still known when its seal has been taken out. */
export const BUNDLE_COMMENT = 'tickproof bundle';

/** A run that has been found and not yet read. */
export interface Located extends FoundRun {
  format: Format;
  /** The run's folder on disk, or null in a zip. */
  folder: string | null;
  /** Its path in the folder or zip that was searched, which ends in a slash or is empty. */
  root: string;
  /** For an episode that was found without its run, and so may be named after its game: the folder that holds it. */
  around?: Pick<Located, 'shown' | 'folder'>;
  /** Whether other runs lie within its folder. They are not read. */
  holdsRuns?: boolean;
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
  /** What to call it where its own name could be a held-out game's. */
  around?: { shown: string };
}

export type Candidate = Located | Unreadable | ArchivePart;

export interface Search {
  /** Makes a temporary folder, for an archive that comes in parts or within another. */
  scratch(): string;
  onNotice?(notice: string): void;
}

export function runsIn(listing: Listing, shown: string, isZip: boolean, isBundle = false): Located[] {
  const files = filesOf(listing);
  const candidates = FORMATS.flatMap((format) => format.find(files).map((root) => ({ format, root })));
  candidates.sort((a, b) => compareText(a.root, b.root));
  const litter = listing.skipped.toSorted(compareText).map((name) => ({ name }));
  const fromFinder = listing.skipped.filter((name) => name === '__MACOSX');
  const placeOf = (root: string) => ({
    shown: root === '' ? shown : join(shown, root.slice(0, -1)),
    folder: isZip ? null : join(listing.path, root),
  });
  const runs: Located[] = [];
  for (const { format, root } of candidates) {
    const has = (markers: string[] = []) => markers.some((name) => files.sizes.has(root + name));
    const outer = runs.at(-1);
    if (outer && root.startsWith(outer.root)) {
      outer.holdsRuns ||= root !== outer.root && has(format.markers);
      continue;
    }
    runs.push({
      ...placeOf(root),
      root,
      format,
      source: rootedAt(listing, root),
      isBundle,
      only: null,
      skipped: [...fromFinder, ...entriesUnder(litter, root).map(({ name }) => name.slice(root.length))],
      ...(root !== '' && has(format.episodeMarkers) && { around: placeOf(parentOf(root)) }),
    });
  }
  return runs;
}

/** Whatever goes wrong with one submission is that submission's failure, even a fault of ours. */
export function setAside(shown: string, error: unknown): Unreadable {
  if (error instanceof UsageError) return { shown, error };
  if (error instanceof TickproofError) return { shown, error: withLead(`Cannot verify ${shown}:`, error) };
  const code = errnoOf(error) ? 'io' : 'invalid';
  return {
    shown,
    error: new UsageError(`Cannot verify ${shown}: ${firstWords(causeOf(error))}.`, { code, cause: error }),
  };
}

/** A library's message may quote all of its input. */
const firstWords = (cause: string) => (cause.length > 300 ? `${cause.slice(0, 300)}…` : cause.replace(/\.$/, ''));

export async function attempt<T>(shown: string, find: () => Promise<T[]>): Promise<(T | Unreadable)[]> {
  return find().catch((error: unknown) => [setAside(shown, error)]);
}
