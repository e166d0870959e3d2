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
import type { ArchivePart, FoundRun } from '../format.js';

const HEADER = 'part.json';
const PAYLOAD = 'payload.bin';
/** Where the benchmark cuts an archive. */
const PAYLOAD_BYTES = 20 * 1024 * 1024;

/** One of the zips into which a submission is cut for upload. */
interface Part extends FoundRun {
  header: UploadPart;
}

type Parts = [Part, ...Part[]];

function fromPart<T>({ shown, source }: FoundRun, read: (files: Files) => T): T {
  try {
    return read(filesOf(source));
  } catch (error) {
    throw error instanceof ProblemError ? refusal(shown, error.describe().replace(/\.$/, '')) : error;
  }
}

function readPart({ shown, source }: FoundRun): Part {
  if (source.entries.length > 2) throw refusal(shown, `an upload part holds only ${HEADER} and ${PAYLOAD}`);
  const read = (files: Files) => parseJson(files.read(HEADER, LIMITS.jsonBytes), isUploadPart, HEADER);
  return { shown, source, header: fromPart({ shown, source }, read) };
}

const isPart = ({ entries }: Source) => [HEADER, PAYLOAD].every((file) => entries.some(({ name }) => name === file));

/** Null for a zip that is not an upload part. @throws UsageError for one that is damaged. */
export function archivePart(source: Source, shown: string): ArchivePart | null {
  if (!isPart(source)) return null;
  const { archive_sha256, count } = readPart({ shown, source }).header;
  return { shown, source, archive: `${archive_sha256} ${count}`, count, join: joinParts };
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
    const source = await listZip(path);
    if (!isPart(source)) continue;
    const part = readPart({ shown: path, source });
    const isNew = !parts.some((each) => each.header.index === part.header.index);
    if (isNew && part.header.archive_sha256 === header.archive_sha256) parts.push(part);
  }
  return parts;
}

/** Gives the archive's bytes, in order. @throws UsageError unless these are all its parts, once each and unchanged. */
function* readPayloads(parts: Parts): Generator<Buffer> {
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

async function joinParts([first, ...rest]: [FoundRun, ...FoundRun[]], folder: string): Promise<string> {
  const parts = await withNeighbours([readPart(first), ...rest.map(readPart)]);
  const path = join(folder, `${randomUUID()}.zip`);
  for (const payload of readPayloads(parts)) appendFileSync(path, payload);
  return path;
}
