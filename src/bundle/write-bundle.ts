import { createWriteStream } from 'node:fs';
import { pipeline } from 'node:stream/promises';
import { ZipFile } from 'yazl';
import type { BundleContents } from '../formats/format.js';
import { digestOf } from '../model/digest.js';
import type { Files } from '../model/files.js';
import type { Predicate } from '../model/generated/statement.js';
import { makeSeal, type SigningKey } from '../sign/seal.js';
import { writeWholeWith } from '../system/write-whole.js';
import { SUBMISSION_SEAL } from '../verify/read-run.js';
import { BUNDLE_COMMENT } from '../verify/runs-in.js';

const ALREADY_PACKED = /\.(mkv|mp4|ts|webm|png|dat|gz|zip)$/;

/** Zips the files under a submission's seal. No time, owner or path of this machine goes in, so the bytes repeat. */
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

  await writeWholeWith(out, async (partial) => {
    const zip = new ZipFile();
    const output = createWriteStream(partial);
    const fail = (error: Error) => output.destroy(error);
    const open = (name: string) => files.stream(name).on('error', fail);
    zip.on('error', fail);
    // A zip's own dates are in local time, so this one is the same in every time zone.
    const fixed = { mtime: new Date(2000, 0, 1, 12), mode: 0o100644, forceDosTimestamp: true };
    for (const name of [SUBMISSION_SEAL, ...names]) {
      const options = { ...fixed, compress: !ALREADY_PACKED.test(name) };
      const bytes = made.get(name);
      if (bytes) zip.addBuffer(bytes, name, options);
      else zip.addReadStreamLazy(name, { ...options, size: files.sizes.get(name) }, (give) => give(null, open(name)));
    }
    zip.end({ comment: BUNDLE_COMMENT, forceZip64Format: false });
    await pipeline(zip.outputStream, output);
  });
}
