import { arch, platform } from 'node:os';
import { dirname, sep } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Policy } from '../../grade/sheet.js';
import { digestOf } from '../../model/digest.js';
import { UsageError } from '../../model/errors.js';
import type { Sheet } from '../../model/generated/sheet.js';
import type { TrustFile } from '../../model/generated/trust.js';
import { formatJson } from '../../model/json.js';
import type { ProblemCode } from '../../model/problems.js';
import { WithheldError } from '../../model/withheld.js';
import { summarise } from '../../report/join/entry.js';
import { type ReadSheet, readSheets } from '../../report/read-sheets.js';
import { SHEET } from '../../report/sheet-folder.js';
import type { RubricSource } from '../../rubric/source.js';
import { fingerprintOf, parsePublicKey } from '../../sign/public-key.js';
import { makeSeal, type SigningKey } from '../../sign/seal.js';
import type { JobRunner } from '../../verify/job.js';
import { readPolicy } from '../../verify/options.js';
import { verify, verifyOn } from '../../verify/verify.js';
import { writeEmptyRun } from '../play/empty-run.js';
import type { AttemptPlan } from '../play/plan.js';
import type { Graded, Outcome, Work } from './work.js';

export interface GradeJob {
  work: Work;
  rubric: RubricSource;
  trust: TrustFile;
  /** An attempt's. */
  plan?: AttemptPlan;
  /** The seal of each of the league's reviews, after that many `reviewChanges`. */
  reviews: { seals: string[]; changes: number };
}

const OWN_RUN = 'The league recorded this run itself, so it is counted already.';
const NOT_CLOSED =
  "The attempt is overdue, since the league could not host or seal it. It counts as 0 in its agent's mean until it ends.";
/** They say something of this machine, and perhaps nothing of the run. */
const NOT_CHECKED: ProblemCode[] = [
  'verifier-fault',
  'tool-missing',
  'engine-missing',
  'engine-version',
  'engine-failed',
];
const NOT_VERIFIED = "The league could not verify the attempt, and keeps trying. The cause is in its operator's log.";

/** The league witnessed an attempt under one rubric. Under any other, it was not a try that counted. */
function trustFor({ work, trust }: GradeJob, { publicKey }: SigningKey): TrustFile {
  if (work.kind === 'attempt' && work.rubric === work.ownRubric) return trust;
  return { ...trust, keys: trust.keys.filter((each) => parsePublicKey(each.publicKey) !== publicKey) };
}

const policies = new LRUCache<string, Policy>({ max: 8 });

/** Checking every review's signature for each run would make a run dearer with each review. */
function policyFor(job: GradeJob, key: SigningKey): Policy {
  const trust = trustFor(job, key);
  const state = JSON.stringify([job.work.rubric, trust, job.reviews.changes]);
  const reviews = job.reviews.seals.map((seal) => ({ seal }));
  const policy = policies.get(state) ?? readPolicy({ rubric: job.rubric, trust, reviews });
  policies.set(state, policy);
  return policy;
}

export function sealed(sheet: Sheet, key: SigningKey): Graded {
  const text = formatJson(sheet);
  // A stored sheet that a report refuses would stop the whole board.
  const [read] = readSheets([new Map([[SHEET, text]])]) as [ReadSheet];
  // The seal is public, so it leaves out the machine's name.
  const host = { system: `${platform()} ${arch()}`, node: process.versions.node };
  const problems = [...sheet.problems, ...sheet.episodes.flatMap((episode) => episode.problems)];
  return {
    sheet: text,
    seal: makeSeal('sheet', [[SHEET, digestOf(text)]], { verifiedAt: new Date().toISOString(), host }, key),
    row: summarise(read, new Map()).row.id,
    episodes: sheet.episodes.flatMap(({ id, evidence, verdict }) =>
      evidence === undefined ? [] : [{ episode: storable(id), evidence, verdict }],
    ),
    earlierSeals: [...new Set(sheet.episodes.flatMap(({ earlierSeals = [] }) => earlierSeals))],
    uncheckedFor: NOT_CHECKED.filter((code) => problems.some((problem) => problem.code === code)),
  };
}

/** PostgreSQL takes no NUL in a text. */
const storable = (text: string) => text.replaceAll('\0', '\ufffd');

/** Undefined where the fault may be this machine's. */
function refusalFor(error: unknown, zip: string): string | undefined {
  if (!(error instanceof UsageError) || error.code === 'io' || error.code === 'unavailable') return undefined;
  const words = error instanceof WithheldError ? error.message : error.describe();
  return storable(words.replaceAll(dirname(zip) + sep, ''));
}

/** Only an episode that was checked tells who played. Without it, a person's attempt would be taken for an agent's. */
const withOrigin = (sheet: Sheet, plan?: AttemptPlan): Sheet =>
  plan && sheet.origins.length === 0 ? { ...sheet, origins: [plan.origin] } : sheet;

/** Verifies a run's zip, and seals its public sheet. @throws where it is worth trying again. */
export async function grade(job: GradeJob, zip: string, runner: JobRunner, key: SigningKey): Promise<Outcome> {
  const isSubmission = job.work.kind === 'submission';
  const policy = policyFor(job, key);
  try {
    const { sheet } = await verifyOn(runner, zip, {}, policy);
    const isOwn = sheet.signers.some(({ fingerprint }) => fingerprint === fingerprintOf(key.publicKey));
    return isSubmission && isOwn ? { refusal: OWN_RUN } : sealed(withOrigin(sheet, job.plan), key);
  } catch (error) {
    const refusal = isSubmission ? refusalFor(error, zip) : undefined;
    if (refusal === undefined) throw error;
    return { refusal };
  }
}

/**
 * The sheet of an attempt that cannot be verified, or is overdue. It has no score, and so counts as 0 in its agent's
 * mean. Left out, it would be a way to be rid of a bad one.
 */
export async function standIn(job: GradeJob & { plan: AttemptPlan }, folder: string, key: SigningKey): Promise<Graded> {
  await writeEmptyRun(folder, job.plan, key);
  const { sheet } = await verify(folder, { rubric: job.rubric, trust: trustFor(job, key), jobs: 1 });
  const problem = { code: 'verifier-fault', message: job.work.isOpen ? NOT_CLOSED : NOT_VERIFIED } as const;
  const episodes = sheet.episodes.map((episode) => ({ ...episode, problems: [problem] }));
  // With no episode to tell them apart, two of these would be taken for one run.
  const evidence = digestOf(`${sheet.evidence} ${job.work.run}`);
  return sealed({ ...withOrigin(sheet, job.plan), evidence, notes: [], problems: [problem], episodes }, key);
}
