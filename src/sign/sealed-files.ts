import { digestOf } from '../model/digest.js';
import { collectProblem, EvidenceError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { LIMITS } from '../model/limits.js';
import type { Problem } from '../model/problems.js';
import { openSeal, type Seal, type SealKind } from './seal.js';

/** Digests by file name. */
export type Subjects = ReadonlyMap<string, string>;

/** @throws EvidenceError when the seal is gone or does not hold. */
export function readSeal<Kind extends SealKind>(files: Files, file: string, kinds: readonly Kind[]): Seal<Kind> {
  if (!files.sizes.has(file)) {
    const hint = 'A run is never scored without its seals: get a whole copy from its recorder.';
    throw new EvidenceError('seal-missing', `${file} is missing.`, { file, hint });
  }
  return openSeal(files.read(file, LIMITS.sealBytes), kinds, file);
}

export function missingFile(file: string, seal: string): Problem {
  return { code: 'file-missing', message: `${file} is listed in ${seal}, and is gone.`, file, hint: 'Put it back.' };
}

export function unlistedFile(file: string, seal: string): Problem {
  return {
    code: 'file-unlisted',
    message: `${file} is not listed in ${seal}.`,
    file,
    hint: 'Move it out of the evidence.',
  };
}

function changedFile(files: Files, file: string, digest: string, seal: string): EvidenceError {
  const text = (files.sizes.get(file) ?? 0) <= LIMITS.jsonBytes ? files.read(file, LIMITS.jsonBytes) : Buffer.alloc(0);
  const withLf = Buffer.from(text.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
  const hint =
    text.length > withLf.length && digestOf(withLf) === digest
      ? "Its line ends were rewritten from LF to CRLF, as git's autocrlf does. Mark the run `-text` in .gitattributes and check it out again, or send a bundle."
      : 'Get an unchanged copy.';
  return new EvidenceError('file-changed', `${file} has changed since it was sealed in ${seal}.`, { file, hint });
}

/** A problem for each sealed file that is gone or has changed. */
export async function checkSubjects(
  files: Files,
  subjects: Iterable<[string, string]>,
  seal: string,
): Promise<Problem[]> {
  const problems: Problem[] = [];
  for (const [file, digest] of subjects) {
    if (!files.sizes.has(file)) problems.push(missingFile(file, seal));
    else {
      await collectProblem(problems, async () => {
        if ((await files.digest(file)) !== digest) throw changedFile(files, file, digest, seal);
      });
    }
  }
  return problems;
}

/** The files that a seal lists, and no others. What is read whole is checked again, so it is what was sealed. */
export function sealedFiles(files: Files, subjects: Subjects, seal: string): Files {
  function digestFor(file: string): string {
    const digest = subjects.get(file);
    if (digest === undefined) throw new EvidenceError('file-missing', `${file} is not listed in ${seal}.`, { file });
    return digest;
  }
  const listed = (file: string) => digestFor(file) && file;
  return {
    sizes: new Map([...files.sizes].filter(([name]) => subjects.has(name))),
    read(file, limitBytes) {
      const digest = digestFor(file);
      const bytes = files.read(file, limitBytes);
      if (digestOf(bytes) !== digest) throw changedFile(files, file, digest, seal);
      return bytes;
    },
    stream: (file) => files.stream(listed(file)),
    digest: async (file) => files.digest(listed(file)),
    openPath: async (file) => files.openPath(listed(file)),
  };
}
