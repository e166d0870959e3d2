import { type Checklist, runChecklist } from '../formats/checklist.js';
import type { Engines } from '../formats/engines.js';
import type { EpisodeContext } from '../formats/format.js';
import { formatOf } from '../formats/table.js';
import { digestOf } from '../model/digest.js';
import { unlessProblem } from '../model/errors.js';
import type { Files } from '../model/files.js';
import { type Findings, noFindings } from '../model/findings.js';
import { LIMITS } from '../model/limits.js';
import { checkSubjects } from '../sign/sealed-files.js';
import { filesOf } from '../store/files.js';
import type { Source } from '../store/source.js';
import { SUBMISSION_SEAL } from './read-run.js';

/** The checking of one episode, in plain JSON. Threads and the queue run the same job. It names no command. */
export interface EpisodeJob extends Pick<EpisodeContext, 'episode' | 'rules' | 'screenshots'> {
  format: string;
  /** The episode's own files. */
  source: Source;
  /** In a bundle, the digests that the submission's seal gives for these files. */
  submitted: [name: string, digest: string][];
  /** For a worker on another disk: the bytes that `source` lists, or where in a URL's content they lie. */
  parcel?: { base64: string } | { url: string; start: number; end: number };
}

/** Runs jobs somewhere: in this thread, on others, or through a queue. */
export interface JobRunner {
  run(job: EpisodeJob): Promise<Findings>;
  close(): Promise<void>;
}

/** For a job that never gave its findings. */
export function lostJob(cause: string): Findings {
  return { ...noFindings(), problems: [{ code: 'verifier-fault', message: `The episode was not checked: ${cause}.` }] };
}

/** What a job's checks work with. `scratch` is a temporary folder. */
export function contextFor(job: EpisodeJob, engines: Engines, scratch?: string): EpisodeContext {
  const { source, episode, rules, screenshots } = job;
  return { files: filesOf(source, scratch), episode, rules, screenshots, engine: engines.get };
}

/** Identifies evidence that was too broken for its own format to. */
async function digestOfAll(files: Files): Promise<string> {
  const lines: string[] = [];
  for (const [name, size] of files.sizes) {
    // The checks may have refused it for its size, which must not cost a reading of it.
    lines.push(JSON.stringify([name, size > LIMITS.logBytes ? size : await unlessProblem(() => files.digest(name))]));
  }
  return digestOf(lines.join('\n'));
}

async function* checklist(job: EpisodeJob, context: EpisodeContext): Checklist {
  const problems = await checkSubjects(context.files, job.submitted, SUBMISSION_SEAL);
  if (problems.length > 0) yield { problems };
  else yield* await formatOf(job.format).checklist(context);
}

/** Checks one episode. Whatever goes wrong becomes one of its problems. */
export async function runJob(job: EpisodeJob, engines: Engines, scratch?: string): Promise<Findings> {
  const context = contextFor(job, engines, scratch);
  const findings = await runChecklist(checklist(job, context));
  return { ...findings, evidence: findings.evidence ?? (await digestOfAll(context.files)) };
}
