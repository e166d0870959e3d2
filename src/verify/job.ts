import type { Checking } from '../formats/checker.js';
import { checkerFor } from '../formats/checkers.js';
import type { Engines } from '../formats/engines.js';
import { digestOf } from '../model/digest.js';
import { errnoOf, messageOf, ProblemError, unlessProblem } from '../model/errors.js';
import type { Files } from '../model/files.js';
import type { Findings } from '../model/findings.js';
import type { GameRules, Screenshots } from '../model/rubric.js';
import type { EpisodeEntry } from '../model/run.js';
import { checkSubjects } from '../sign/sealed-files.js';
import { filesOf } from '../store/files.js';
import type { Source } from '../store/source.js';
import { causeOf } from '../system/user-file.js';
import { SUBMISSION_SEAL } from './read-run.js';

/** The checking of one episode, in plain JSON. Threads and the queue run the same job. It names no command. */
export interface EpisodeJob {
  format: string;
  /** The episode's own files. */
  source: Source;
  episode: EpisodeEntry;
  pace: string | null;
  rules: GameRules | null;
  screenshots: Screenshots;
  /** In a bundle, the digests that the submission's seal gives for these files. */
  submitted: [name: string, digest: string][];
}

/** Runs jobs somewhere: in this thread, on others, or through a queue. */
export interface JobRunner {
  run(job: EpisodeJob): Promise<Findings>;
  close(): Promise<void>;
}

export function noFindings(): Findings {
  return { checks: [], problems: [], score: null, ticks: null };
}

/** For a job that never gave its findings. */
export function lostJob(cause: string): Findings {
  return { ...noFindings(), problems: [{ code: 'verifier-fault', message: `The episode was not checked: ${cause}.` }] };
}

/** What a job's checks work with. `scratch` is a temporary folder. */
export function checkingOf(job: EpisodeJob, engines: Engines, scratch?: string): Checking {
  const { episode, pace, rules, screenshots } = job;
  return {
    files: filesOf(job.source, scratch),
    episode,
    pace,
    rules,
    screenshots,
    engine: engines.get,
    findings: noFindings(),
  };
}

/** Identifies evidence that was too broken for its own format to. */
async function digestOfAll(files: Files): Promise<string> {
  const lines: string[] = [];
  for (const name of files.sizes.keys())
    lines.push(JSON.stringify([name, await unlessProblem(() => files.digest(name))]));
  return digestOf(lines.join('\n'));
}

/** Checks one episode. Whatever goes wrong becomes one of its problems, so one bad episode never stops the others. */
export async function runJob(job: EpisodeJob, engines: Engines, scratch?: string): Promise<Findings> {
  const checking = checkingOf(job, engines, scratch);
  const { findings, files } = checking;
  try {
    findings.problems = await checkSubjects(files, job.submitted, SUBMISSION_SEAL);
    if (findings.problems.length === 0) await (await checkerFor(job.format)).check(checking);
  } catch (error) {
    const message = `The check could not be completed: ${errnoOf(error) ? causeOf(error) : messageOf(error)}`;
    findings.problems.push(error instanceof ProblemError ? error.problem : { code: 'verifier-fault', message });
  }
  findings.evidence ??= await digestOfAll(files);
  return findings;
}
