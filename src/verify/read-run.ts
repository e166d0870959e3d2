import type { Format } from '../formats/format.js';
import { cellKey } from '../model/cell.js';
import { groupBy } from '../model/collections.js';
import { collectProblem, UsageError } from '../model/errors.js';
import type { Files } from '../model/files.js';
import type { Problem } from '../model/problems.js';
import type { Run } from '../model/run.js';
import { namesNoGame } from '../model/withheld.js';
import type { Seal } from '../sign/seal.js';
import { missingFile, readSeal, type Subjects, unlistedFile } from '../sign/sealed-files.js';
import { filesOf } from '../store/files.js';
import type { Source } from '../store/source.js';
import type { Located } from './runs-in.js';

export const SUBMISSION_SEAL = 'submission.seal.json';

/** A run whose own files have been read. Its episodes' files are left to their jobs. */
export interface OpenRun {
  run: Run;
  /** Its files, less the submission's seal. */
  source: Source;
  files: Files;
  /** What the submission's seal lists, in a bundle. The digests have not been checked yet. */
  submitted: Subjects | null;
}

async function readContents(format: Format, files: Files): Promise<Run> {
  const problems: Problem[] = [];
  const contents = (await collectProblem(problems, () => format.read(files))) ?? { agent: 'unknown', episodes: [] };
  return {
    source: format.name,
    isSealed: format.seals !== undefined,
    played: {},
    pace: null,
    mode: null,
    rubric: null,
    planned: contents.episodes.map(({ game, seed }) => ({ game, seed })),
    signers: [],
    problems,
    notes: [],
    ...contents,
  };
}

function applySubmission(run: Run, seal: Seal<'submission'>, files: Files): void {
  for (const file of seal.subjects.keys())
    if (!files.sizes.has(file)) run.problems.push(missingFile(file, SUBMISSION_SEAL));
  for (const file of files.sizes.keys())
    if (!seal.subjects.has(file)) run.problems.push(unlistedFile(file, SUBMISSION_SEAL));

  // Whoever bundles a witnessed run cannot put another agent's name on it.
  const { signer, witnessed = false, agent: { name, ...played } = {} } = seal.predicate;
  const mayName = !run.signers.some((each) => each.witnessed && each.publicKey !== signer);
  if (mayName) {
    if (name !== undefined && name !== run.agent)
      run.notes.push(`The submitter named the agent. The run itself calls it "${run.agent}".`);
    run.agent = name ?? run.agent;
    run.agentInDigest = name ?? run.agentInDigest;
    run.played = { ...run.played, ...played };
  }
  run.signers.push({ sealed: 'submission', publicKey: signer, witnessed, named: mayName && 'agent' in seal.predicate });
}

function rejectDuplicates(run: Run): void {
  const cells = [...groupBy(run.episodes, cellKey).values()];
  for (const episode of cells.filter((episodes) => episodes.length > 1).flat()) {
    const message = `${episode.folder} is not the only episode of this game and seed. A run has one for each cell.`;
    episode.problems.push({ code: 'duplicate-cell', message, file: episode.folder });
  }
}

function keepOnly(run: Run, folder: string, shown: string): void {
  if (run.problems.length === 0 && !run.episodes.some((episode) => episode.folder === folder)) {
    throw namesNoGame(new UsageError(`${shown} is not one of its run's episodes.`, { code: 'not-found' }));
  }
  for (const episode of run.episodes.filter((each) => each.folder !== folder)) {
    episode.problems = [{ code: 'not-checked', message: "Verify the run's folder to check every episode." }];
  }
}

/** Reads a run of any format, and its submission's seal if it has one. What is wrong with it becomes its problems. */
export async function readRun(located: Located): Promise<OpenRun> {
  const { format, source: all } = located;
  const source = { path: all.path, entries: all.entries.filter(({ name }) => name !== SUBMISSION_SEAL) };
  const files = filesOf(source);
  const run = await readContents(format, files);
  run.problems.push(...(located.problems ?? []));

  const isSubmitted = located.isBundle || source.entries.length < all.entries.length;
  const seal = isSubmitted
    ? await collectProblem(run.problems, () => readSeal(filesOf(all), SUBMISSION_SEAL, ['submission']))
    : undefined;
  if (seal) applySubmission(run, seal, files);
  rejectDuplicates(run);
  if (located.only !== null) keepOnly(run, located.only, located.shown);
  return { run, source, files, submitted: seal?.subjects ?? null };
}
