import { dirname, join } from 'node:path';
import type { ArchivePart } from '../formats/format.js';
import { FORMATS } from '../formats/table.js';
import { UsageError } from '../model/errors.js';
import type { Listing } from '../store/source.js';
import { runsInZip } from './in-zip.js';
import { attempt, type Candidate, type Located, type Search, type Unreadable } from './runs-in.js';

type Parts = [ArchivePart, ...ArchivePart[]];

/** Puts the parts of each archive together, in the place of the first. Whatever else was found stays as it is. */
function groupParts(found: Candidate[]): (Located | Unreadable | Parts)[] {
  const groups = new Map<string, Parts>();
  return found.flatMap((each): (Located | Unreadable | Parts)[] => {
    if (!('archive' in each)) return [each];
    const group = groups.get(each.archive);
    const isAnotherCopy = group && group.length >= each.count && dirname(group[0].shown) !== dirname(each.shown);
    if (group && !isAnotherCopy) {
      group.push(each);
      return [];
    }
    const first: Parts = [each];
    groups.set(each.archive, first);
    return [first];
  });
}

async function runsInParts(parts: Parts, search: Search): Promise<Located[]> {
  const [first] = parts;
  const found = await runsInZip(await first.join(parts, search.scratch()), first.shown, search);
  const runs = found.filter((each) => 'format' in each);
  if (runs.length > 0) return runs;
  throw new UsageError(`There is no run in the archive that ${first.shown} is a part of.`, { code: 'not-found' });
}

/** Replaces the parts of each archive with the runs in it. */
export async function joinArchives(found: Candidate[], search: Search): Promise<(Located | Unreadable)[]> {
  const joined: (Located | Unreadable)[] = [];
  for (const each of groupParts(found)) {
    if (!Array.isArray(each)) joined.push(each);
    else joined.push(...(await attempt(each[0].shown, () => runsInParts(each, search))));
  }
  return joined;
}

/** Makes one run of the copies in each output folder, and gives those folders too. */
export async function mergeCopies(listing: Listing, shown: string, found: (Located | Unreadable)[]) {
  const runs = found.filter((each) => 'format' in each);
  const outputs = await Promise.all(FORMATS.map((format) => format.outputFolders?.(listing, shown, runs) ?? []));
  const outputOf = new Map(
    outputs.flat().flatMap((each) => [each.main, ...each.copies].map((run) => [run, each] as const)),
  );
  const merged = found.flatMap((run): (Located | Unreadable)[] => {
    if ('error' in run) return [run];
    const output = outputOf.get(run);
    if (!output) return [run];
    const { root, main, problems } = output;
    if (main !== run) return [];
    return [{ ...run, shown: join(shown, root.slice(0, -1)), folder: join(listing.path, root), problems }];
  });
  return { merged, roots: outputs.flat().map(({ root }) => root) };
}
