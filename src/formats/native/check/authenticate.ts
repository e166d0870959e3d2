import { collectProblem, EvidenceError, ProblemError, UnscoredError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import { type EpisodeRecord, validate } from '../../../model/generated/episode.js';
import { parseJson } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import type { Problem } from '../../../model/problems.js';
import { checkSubjects, sealedFiles } from '../../../sign/sealed-files.js';
import type { Checking } from '../../checker.js';
import { checkEpisodeFiles, readEpisodeSeal } from '../episode-seal.js';
import type { NativeExpected } from '../format.js';
import { EPISODE, EPISODE_SEAL, RUN_SEAL } from '../layout.js';
import type { NativeChecking } from './native-checking.js';
import { totalLedgers } from './requests.js';

export function readRecord(files: Files, folder: string): EpisodeRecord {
  return parseJson(files.read(folder + EPISODE, LIMITS.jsonBytes), validate, folder + EPISODE);
}

/** Adds all but the last problem to the findings, and ends the checks with that one. */
function stopAt(problems: Problem[], checking: Checking): void {
  const last = problems.pop();
  for (const problem of problems) checking.findings.problems.push(problem);
  if (last) throw new ProblemError(last);
}

/** Checks a native episode's seal and every file under it. @throws unless it is whole, finished and this run's. */
export async function authenticate(checking: Checking): Promise<NativeChecking> {
  const { episode, findings } = checking;
  const expected = episode.expected as NativeExpected;
  const listed: [string, string][] = expected.seal === null ? [] : [[episode.folder + EPISODE_SEAL, expected.seal]];
  const problems: Problem[] = [];
  const seal = await collectProblem(problems, () => readEpisodeSeal(checking.files, episode.id, expected));
  if (seal) problems.push(...(await checkSubjects(checking.files, listed, RUN_SEAL)));
  stopAt(
    seal && problems.length === 0 ? await checkEpisodeFiles(checking.files, episode.id, seal) : problems,
    checking,
  );
  if (!seal) throw new Error('A seal that could not be read left no problem.');
  findings.evidence = seal.digest;
  // An episode costs what it costs, however the rest of its checks end.
  await totalLedgers(checking, seal);

  if (expected.seal === null || seal.kind === 'progress') {
    Object.assign(findings, {
      attempts: seal.predicate.attempts,
      interruptions: seal.kind === 'progress' ? seal.predicate.interruptions : undefined,
    });
    const message =
      'This episode was started and not finished. Go on with --resume, or close a capture with --end finished.';
    throw new UnscoredError('still-open', message);
  }
  const files = sealedFiles(checking.files, seal.covers, seal.file);
  const record = readRecord(files, episode.folder);
  const file = episode.folder + EPISODE;
  if (record.run !== expected.run) throw new EvidenceError('wrong-run', `${file} belongs to another run.`, { file });
  if (record.game !== episode.game || record.seed !== episode.seed) {
    throw new EvidenceError('wrong-run', `${file} is of another game or seed than its folder.`, { file });
  }
  const kept = new Set([...seal.subjects.keys()].flatMap((name) => /^attempts\/(\d+)\//.exec(name)?.[1] ?? []));
  if (
    kept.size !== record.attempts.length ||
    record.attempts.some(({ number }, at) => number !== at + 1 || !kept.has(`${number}`))
  ) {
    throw new EvidenceError('inconsistent', `${file} does not disclose exactly the attempts that its folder holds.`, {
      file,
    });
  }
  findings.checks.push('seal');
  return { ...checking, files, record, timeouts: expected.timeouts ?? undefined };
}
