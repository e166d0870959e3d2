import { createWriteStream } from 'node:fs';
import { Readable, Writable } from 'node:stream';
import { Uint8ArrayReader, ZipWriter } from '@zip.js/zip.js';
import type { BundleContents } from '../formats/format.js';
import { digestOf } from '../model/digest.js';
import type { Files } from '../model/files.js';
import type { Predicate } from '../model/generated/statement.js';
import { makeSeal, type SigningKey } from '../sign/seal.js';
import { writeWholeWith } from '../system/write-whole.js';
import { SUBMISSION_SEAL } from '../verify/read-run.js';
import { commentFor, isPacked, MEMBER_DATE, MEMBER_MODE, SMALL_BYTES } from './members.js';

const REPEATABLE = {
  lastModDate: MEMBER_DATE,
  extendedTimestamp: false,
  unixMode: MEMBER_MODE,
  // Node's zlib packs differently from one release to the next. The library's own is pinned with it in package.json.
  useCompressionStream: false,
  useWebWorkers: false,
};

/** Zips the files, in that order. No time, owner or path of this machine goes in, so the bytes repeat. */
export async function writeZip(path: string, files: Files, { names, replaced }: BundleContents): Promise<void> {
  const output = createWriteStream(path, { highWaterMark: SMALL_BYTES });
  const zip = new ZipWriter(Writable.toWeb(output), REPEATABLE);
  try {
    for (const name of new Set(names)) {
      const isSmall = (files.sizes.get(name) ?? 0) <= SMALL_BYTES;
      const bytes = replaced?.get(name) ?? (isSmall ? files.read(name, SMALL_BYTES) : undefined);
      const reader = bytes
        ? new Uint8ArrayReader(bytes)
        : { readable: Readable.toWeb(files.stream(name)) as ReadableStream, size: files.sizes.get(name) };
      await zip.add(name, reader, { level: isPacked(name) ? 0 : 6 });
    }
    await zip.close(Buffer.from(commentFor(names)));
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
