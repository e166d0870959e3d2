import { createWriteStream } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { crc32, deflateRawSync } from 'node:zlib';
import { Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';
import type { BundleContents } from '../formats/format.js';
import { digestOf } from '../model/digest.js';
import type { Files } from '../model/files.js';
import type { Predicate } from '../model/generated/statement.js';
import { makeSeal, type SigningKey } from '../sign/seal.js';
import { writeWholeWith } from '../system/write-whole.js';
import { SUBMISSION_SEAL } from '../verify/read-run.js';
import { BUNDLE_COMMENT } from '../verify/runs-in.js';

const ALREADY_PACKED = /\.(mkv|mp4|ts|webm|png|dat|gz|zip)$/;

const REPEATABLE = {
  // A zip's own dates are in local time, so this one is the same in every time zone.
  lastModDate: new Date(2000, 0, 1, 12),
  extendedTimestamp: false,
  unixMode: 0o100644,
  // Node's zlib packs differently from one release to the next. The library's own is pinned with it in package.json.
  useCompressionStream: false,
  useWebWorkers: false,
};

/** Up to this size, a file may be packed in memory. */
const SMALL_BYTES = 4 * 1024 * 1024;
const DEFLATE = 8;

/** Node's own zlib at its quickest, which takes a fraction of the library's time over a run's many small logs. */
function addQuickly(zip: ZipWriter<unknown>, name: string, bytes: Buffer) {
  const packed = new Uint8ArrayReader(deflateRawSync(bytes, { level: 1 }));
  const entry = { compressionMethod: DEFLATE, uncompressedSize: bytes.length, crc32: crc32(bytes) };
  return zip.add(name, packed, { ...entry, passThrough: true, dataDescriptor: false });
}

/**
 * Zips the files, in that order. No time, owner or path of this machine goes in, so the bytes repeat. With `quickly`,
 * they repeat only under one release of Node.
 */
export async function writeZip(
  path: string,
  files: Files,
  { names, replaced }: BundleContents,
  { quickly = false } = {},
): Promise<void> {
  const output = createWriteStream(path, { highWaterMark: SMALL_BYTES });
  const zip = new ZipWriter(Writable.toWeb(output), REPEATABLE);
  try {
    for (const name of new Set(names)) {
      const isSmall = (files.sizes.get(name) ?? 0) <= SMALL_BYTES;
      const bytes = replaced?.get(name) ?? (isSmall ? files.read(name, SMALL_BYTES) : undefined);
      if (quickly && !ALREADY_PACKED.test(name) && (files.sizes.get(name) ?? 0) <= SMALL_BYTES) {
        await addQuickly(zip, name, bytes ?? files.read(name, SMALL_BYTES));
        continue;
      }
      const reader = bytes
        ? new Uint8ArrayReader(bytes)
        : { readable: Readable.toWeb(files.stream(name)) as ReadableStream, size: files.sizes.get(name) };
      await zip.add(name, reader, { level: ALREADY_PACKED.test(name) ? 0 : 6 });
    }
    await zip.close(Buffer.from(names.includes(SUBMISSION_SEAL) ? BUNDLE_COMMENT : ''));
  } finally {
    output.destroy();
  }
}

/** Zips the files under a submission's seal. */
export async function writeBundle(
  out: string,
  files: Files,
  contents: BundleContents,
  statement: Pick<Predicate, 'agent' | 'witnessed'>,
  key: SigningKey,
): Promise<void> {
  const names = [...new Set(contents.names)].sort();
  const subjects = new Map<string, string>();
  for (const name of names) {
    const replaced = contents.replaced?.get(name);
    subjects.set(name, replaced ? digestOf(replaced) : await files.digest(name));
  }
  const seal = Buffer.from(makeSeal('submission', subjects, statement, key));
  const made = new Map(contents.replaced).set(SUBMISSION_SEAL, seal);
  await writeWholeWith(out, (partial) =>
    writeZip(partial, files, { names: [SUBMISSION_SEAL, ...names], replaced: made }),
  );
}
