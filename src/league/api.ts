// What the league takes and gives, apart from live play. The routes, the client and the OpenAPI description share it.
import { z } from 'zod';
import { RUN_ID } from './run-id.js';

const DIGEST = z.string().regex(/^sha256:[0-9a-f]{64}$/);
const NAME = z.string().regex(/^\P{Cc}{1,300}$/u);
const TIME = z.iso.datetime();
const REASON = z
  .string()
  .trim()
  .regex(/^(\P{Cc}|[\t\r\n]){1,2000}$/u, 'It takes 1 to 2000 printable characters');

export const OFFER = z.strictObject({
  digest: DIGEST,
  bytes: z.int().positive(),
  rubric: NAME.optional().describe("A rubric's name. The default is the league's first."),
});

const GRADING = z.object({
  rubric: DIGEST,
  isWaiting: z.boolean().describe('Whether it is still to be verified, or to be verified again.'),
  page: z.string().nullable().describe("The path of its row's page."),
  sheet: z.string().nullable().describe('The public sheet.json, byte for byte.'),
  seal: z.string().nullable().describe("The league's seal on the sheet."),
});

export const SUBMISSION = GRADING.extend({
  id: z.string(),
  receipt: z.string().describe("The league's seal on the bundle's digest, its entrant and the time."),
  refusal: z.string().nullable().describe('Why the bundle has no sheet and no row.'),
});
export type SubmissionView = z.infer<typeof SUBMISSION>;

export const OFFER_ANSWER = z.object({ submission: SUBMISSION.nullable().describe('Null if the bundle is wanted.') });

export const NEW_DISPUTE = z.strictObject({
  run: z.string().regex(RUN_ID).optional().describe("The start of a run's id, or of the id in its page's address."),
  evidence: DIGEST.optional().describe("In place of the run: the episode's digest."),
  episode: NAME.describe('Its id on the public sheet.'),
  reason: REASON,
});
export type NewDispute = z.infer<typeof NEW_DISPUTE>;

export const DISMISSAL = z.strictObject({ episode: NAME, reason: REASON });
export const NEW_REVIEW = z.strictObject({ seal: z.string().describe("The text of a review's file.") });

export const DISPUTE = z.object({
  id: z.string(),
  run: z.string(),
  rubric: DIGEST,
  episode: z.string(),
  entrant: z.string(),
  reason: z.string(),
  openedAt: TIME,
  answer: z
    .object({ reviewer: z.string(), review: DIGEST.nullable(), reason: z.string(), at: TIME })
    .nullable()
    .describe('Null while it is open. With no review, it was dismissed.'),
});
export type DisputeView = z.infer<typeof DISPUTE>;

export const OPEN_CASES = z.object({
  disputes: z.array(DISPUTE),
  doubts: z.array(z.object({ run: z.string(), rubric: DIGEST, episode: z.string() })).describe('They need review.'),
});
export type OpenCases = z.infer<typeof OPEN_CASES>;

export const CASE_FILE = z.object({
  run: z.string(),
  digest: DIGEST.describe("The rubric's."),
  rubric: z.unknown().describe('{ rubric, screenshots }, with any held-out games.'),
  trust: z.unknown(),
  reviews: z.array(z.object({ digest: DIGEST, seal: z.string() })),
});
export type CaseFile = z.infer<typeof CASE_FILE>;

const LISTED_RUN = z.object({
  id: z.string(),
  kind: z.enum(['attempt', 'submission']),
  entrant: z.string(),
  acceptedAt: TIME,
});

export const RUN_LIST = z.object({
  runs: z.array(LISTED_RUN),
  next: z.string().nullable().describe('Give it as `after` for the next page.'),
});

export const RUN = LISTED_RUN.extend({ gradings: z.array(GRADING), disputes: z.array(DISPUTE) });
export type RunView = z.infer<typeof RUN>;

export const timeText = (milliseconds: number) => new Date(milliseconds).toISOString();
