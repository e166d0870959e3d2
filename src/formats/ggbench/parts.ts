import { createHash, hash, randomUUID } from 'node:crypto';
import { appendFileSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ProblemError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { validate as isUploadPart, type UploadPart } from '../../model/generated/ggbench-part.js';
import { parseJson } from '../../model/json.js';
import { LIMITS } from '../../model/limits.js';
import { filesOf } from '../../store/files.js';
import { refusal, type Source } from '../../store/source.js';

const HEADER = 'part.json';
const PAYLOAD = 'payload.bin';
/** Where the benchmark cuts an archive. */
const PAYLOAD_BYTES = 20 * 1024 * 1024;

/** One of the zips into which a submission is cut for upload. */
export interface Part {
  /** Its path as the user would write it. */
  shown: string;
  source: Source;
  header: UploadPart;
}

type Parts = [Part, ...Part[]];

/** Puts the parts of each archive together, in the place of the first. Whatever else was found stays as it is. */
export function groupParts<T extends object>(found: (T | Part)[]): (T | Parts)[] {
  const groups = new Map<string, Part[]>();
  return found.flatMap((each): (T | Parts)[] => {
    if (!isPart(each)) return [each];
    const key = `${each.header.archive_sha256} ${each.header.count}`;
    const group = groups.get(key) ?? [];
    const isAnotherCopy = group.length >= each.header.count && dirname(group[0]?.shown ?? '') !== dirname(each.shown);
    if (group.length > 0 && !isAnotherCopy) {
      group.push(each);
      return [];
    }
    const first: [Part] = [each];
    groups.set(key, first);
    return [first];
  });
}

function isPart(found: object): found is Part {
  return 'header' in found;
}

function fromPart<T>({ shown, source }: Omit<Part, 'header'>, read: (files: Files) => T): T {
  try {
    return read(filesOf(source));
  } catch (error) {
    throw error instanceof ProblemError ? refusal(shown, error.message.replace(/\.$/, '')) : error;
  }
}

/** Null for a zip that is not an upload part. @throws UsageError for one that is damaged. */
export function partIn(source: Source, shown: string): Part | null {
  const has = (file: string) => source.entries.some(({ name }) => name === file);
  if (!has(HEADER) || !has(PAYLOAD)) return null;
  if (source.entries.length > 2) throw refusal(shown, `an upload part holds only ${HEADER} and ${PAYLOAD}`);
  const header = fromPart({ shown, source }, (files) =>
    parseJson(files.read(HEADER, LIMITS.jsonBytes), isUploadPart, HEADER),
  );
  return { shown, source, header };
}

/** Adds the parts of the same archive that lie beside the first, where those given are too few. */
async function withNeighbours(given: Parts): Promise<Parts> {
  const [{ shown, header }] = given;
  if (given.length >= header.count) return given;
  const { listZip } = await import('../../store/list-zip.js');
  const parts: Parts = [...given];
  for (const name of readdirSync(dirname(shown)).sort()) {
    if (!/^submission-part-.*\.zip$/i.test(name)) continue;
    const path = join(dirname(shown), name);
    const part = partIn(await listZip(path), path);
    const isNew = !parts.some((each) => each.header.index === part?.header.index);
    if (isNew && part?.header.archive_sha256 === header.archive_sha256) parts.push(part);
  }
  return parts;
}

/** Gives the archive's bytes, in order. @throws UsageError unless these are all its parts, once each and unchanged. */
function* payloadsOf(parts: Parts): Generator<Buffer> {
  const [{ shown, header: whole }] = parts;
  const odd = parts.find(
    ({ header }) =>
      header.index >= whole.count ||
      (['count', 'archive_bytes', 'archive_sha256'] as const).some((field) => header[field] !== whole[field]),
  );
  if (odd) throw refusal(odd.shown, `its ${HEADER} does not fit the other parts`);

  const sha = createHash('sha256');
  let bytes = 0;
  for (let index = 0; index < whole.count; index++) {
    const [part, twin] = parts.filter(({ header }) => header.index === index);
    if (!part) throw refusal(shown, `part ${index + 1} of ${whole.count} is missing. Put all the parts in one folder`);
    if (twin) throw refusal(twin.shown, `it is part ${index + 1}, and so is ${part.shown}`);
    const payload = fromPart(part, (files) => files.read(PAYLOAD, PAYLOAD_BYTES));
    if (hash('sha256', payload) !== part.header.payload_sha256) {
      throw refusal(part.shown, `${PAYLOAD} does not have the hash that ${HEADER} states`);
    }
    sha.update(payload);
    bytes += payload.length;
    yield payload;
  }
  if (bytes !== whole.archive_bytes || sha.digest('hex') !== whole.archive_sha256) {
    throw refusal(shown, 'the parts do not join into the archive that they state');
  }
}

/** Writes the archive into `folder`, and returns its path. @throws UsageError for a part that is missing or changed. */
export async function joinParts(parts: Parts, folder: string): Promise<string> {
  const path = join(folder, `${randomUUID()}.zip`);
  for (const payload of payloadsOf(await withNeighbours(parts))) appendFileSync(path, payload);
  return path;
}
