import { createWriteStream } from 'node:fs';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { FORMATS } from '../formats/table.js';
import { filesOf } from '../store/files.js';
import type { ZipListing } from '../store/list-zip.js';
import { entriesUnder } from '../store/source.js';
import { accountFor, isZip, outside } from './loose.js';
import { attempt, BUNDLE_COMMENT, type Candidate, runsIn, type Search } from './runs-in.js';

/** What is left of the bytes that the outermost zip may unpack to. The zips within it share them. */
interface Room {
  bytes: number;
}

async function runsInMember(outer: ZipListing, name: string, shown: string, search: Search, room: Room) {
  const path = join(search.scratch(), 'inner.zip');
  await pipeline(
    filesOf({ path: outer.path, entries: entriesUnder(outer.entries, name) }).stream(name),
    createWriteStream(path),
  );
  const found = await runsInZip(path, shown, search, room);
  if (found.length === 0) search.onNotice?.(`Skipped ${shown}: it holds no run.`);
  return found;
}

/** The runs in a zip, and in the zips that it holds, as a download from a CI job or a mail does. It goes no deeper. */
export async function runsInZip(path: string, shown: string, search: Search, within?: Room): Promise<Candidate[]> {
  const { listZip } = await import('../store/list-zip.js');
  const listing = await listZip(path, shown, within?.bytes);
  const room = within ?? { bytes: 0 };
  room.bytes = listing.spareBytes;
  for (const format of FORMATS) {
    const part = await format.archivePart?.(listing, shown);
    if (part) return [part];
  }
  const runs = runsIn(listing, shown, true, listing.comment === BUNDLE_COMMENT);
  const roots = runs.map(({ root }) => root);
  const loose = outside(listing.entries, roots);
  const zips = new Set(within ? [] : loose.map(({ name }) => name).filter(isZip));
  const found: Candidate[] = [...runs];
  for (const name of zips) {
    const inner = join(shown, name);
    found.push(...(await attempt(inner, () => runsInMember(listing, name, inner, search, room))));
  }
  if (found.length === 0) return [];
  const rest = loose.filter(({ name }) => !zips.has(name));
  return [...found, ...accountFor(rest, [...roots, ...zips], runs, shown, search)];
}
