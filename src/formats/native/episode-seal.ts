import { digestOfStream } from '../../model/digest.js';
import { collectProblem, EvidenceError } from '../../model/errors.js';
import type { Files } from '../../model/files.js';
import { LIMITS } from '../../model/limits.js';
import type { Problem } from '../../model/problems.js';
import type { Seal } from '../../sign/seal.js';
import { checkSubjects, readSeal, type Subjects, unlistedFile } from '../../sign/sealed-files.js';
import { checkSize } from '../../store/files.js';
import { DECISIONS, EPISODE, EPISODE_SEAL, FRAMES, INPUTS, isEpisodeFile } from './layout.js';

export async function* firstBytes(stream: AsyncIterable<Buffer>, length: number): AsyncGenerator<Buffer> {
  let left = length;
  for await (const piece of stream) {
    yield piece.subarray(0, left);
    left -= piece.length;
    if (left <= 0) return;
  }
}

/** What ties an episode to its run. */
export interface Binding {
  /** The digest of `run.json`. */
  run: string;
  signer: string;
}

export type EpisodeSeal = Seal<'episode' | 'progress'> & {
  /** The seal's own path in the run. */
  file: string;
  /** Its subjects, by their path in the run. */
  covers: Subjects;
};

/** @throws EvidenceError unless the seal holds, and was made for this episode of this run by the run's key. */
export function readEpisodeSeal(files: Files, id: string, binding: Binding): EpisodeSeal {
  const file = `${id}/${EPISODE_SEAL}`;
  const seal = readSeal(files, file, ['episode', 'progress']);
  const { run, episode, signer } = seal.predicate;
  if (run !== binding.run) throw new EvidenceError('wrong-run', `${file} was sealed for another run.`, { file });
  if (episode !== id) throw new EvidenceError('wrong-run', `${file} was sealed for another episode.`, { file });
  if (signer !== binding.signer) {
    throw new EvidenceError('seal-invalid', `${file} was sealed with another key than the run.`, { file });
  }
  const foreign = [...seal.subjects.keys()].find((name) => !isEpisodeFile(name));
  if (foreign !== undefined) {
    throw new EvidenceError('malformed', `${file} lists ${foreign}, which is not a file of an episode.`, { file });
  }
  return { ...seal, file, covers: new Map([...seal.subjects].map(([name, digest]) => [`${id}/${name}`, digest])) };
}

/** By its path in the episode's folder. A save is held to its limit when it is graded, and is then unscored. */
function sizeLimitOf(name: string): number {
  if (name === EPISODE) return LIMITS.jsonBytes;
  return [INPUTS, FRAMES, DECISIONS].includes(name) ? LIMITS.logBytes : LIMITS.fileBytes;
}

/**
 * A problem for each file that is too large, gone, changed or not listed. An open episode may hold more than its last
 * checkpoint sealed, and its logs are compared up to their sealed length.
 */
export async function checkEpisodeFiles(files: Files, id: string, seal: EpisodeSeal): Promise<Problem[]> {
  const oversize: Problem[] = [];
  for (const file of seal.covers.keys())
    await collectProblem(oversize, () =>
      checkSize(file, files.sizes.get(file) ?? 0, sizeLimitOf(file.slice(id.length + 1))),
    );
  if (oversize.length > 0) return oversize;

  const growing = seal.kind === 'progress' ? (seal.predicate.logs ?? {}) : {};
  const logs = new Map(Object.entries(growing).map(([name, length]) => [`${id}/${name}`, length]));
  const whole = [...seal.covers].filter(([file]) => !logs.has(file));
  const problems = await checkSubjects(files, whole, seal.file);
  for (const [file, length] of logs) {
    await collectProblem(problems, async () => {
      if ((await digestOfStream(firstBytes(files.stream(file), length))) === seal.covers.get(file)) return;
      throw new EvidenceError('file-changed', `${file} has changed since it was sealed in ${seal.file}.`, { file });
    });
  }
  for (const file of files.sizes.keys()) {
    if (!file.startsWith(`${id}/`) || file === seal.file || seal.covers.has(file)) continue;
    if (seal.kind === 'episode' || !isEpisodeFile(file.slice(id.length + 1)))
      problems.push(unlistedFile(file, seal.file));
  }
  return problems;
}
