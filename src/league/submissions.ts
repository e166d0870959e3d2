import type { FastifyInstance, FastifyRequest } from 'fastify';
import type { z } from 'zod';
import { digestOf, hexOf } from '../model/digest.js';
import { OFFER, type SubmissionView } from './api.js';
import { repeat } from './chores.js';
import type { Database, Entrant } from './database/tables.js';
import { readInput } from './http/input.js';
import { Refusal, refusing } from './http/refusal.js';
import { entrantOf, signed, signedDigest } from './http/signed.js';
import { checkSize, lengthOf, receiveUpload, streamBodies } from './http/upload.js';
import type { League } from './league.js';
import { makeReceipt } from './receipts.js';
import { findRubric } from './rubrics.js';
import { gradingView } from './run-lookup.js';
import { acceptRun } from './runs.js';
import { keepUpload, removeOrphans, storeBundle } from './uploads.js';

const DAY_MS = 24 * 3600 * 1000;

async function findSubmission(db: Database, entrant: Entrant, id: string): Promise<SubmissionView | null> {
  const found = await db
    .selectFrom('submissions')
    .innerJoin('runs', 'runs.id', 'submissions.run')
    .innerJoin('gradings', (join) => join.onRef('gradings.run', '=', 'id').onRef('gradings.rubric', '=', 'runs.rubric'))
    .select(['receipt', 'refusal', 'gradings.rubric', 'dueAt', 'turn', 'row', 'sheet', 'seal'])
    .where('id', '=', id)
    .where('entrant', '=', entrant.id)
    .executeTakeFirst();
  return found ? { id, receipt: found.receipt, refusal: found.refusal, ...gradingView(found) } : null;
}

async function checkQuota(db: Database, { limits }: League['settings'], { id }: Entrant): Promise<void> {
  const { sent } = await db
    .selectFrom('runs')
    .select(({ fn }) => fn.countAll<number>().as('sent'))
    .where('entrant', '=', id)
    .where('kind', '=', 'submission')
    .where('acceptedAt', '>', Date.now() - DAY_MS)
    .executeTakeFirstOrThrow();
  if (sent >= limits.submissionsPerDay)
    throw new Refusal('forbidden', `An entrant may submit ${limits.submissionsPerDay} bundles in 24 hours.`);
}

/** Gives the submission that an offer already is, or else checks that it may become one. */
async function consider(league: League, entrant: Entrant, offer: z.infer<typeof OFFER>) {
  const { rubric } = await refusing(() => findRubric(league, offer.rubric));
  // By the rubric's name, so that sending a bundle again changes nothing even after a new version.
  const id = hexOf(digestOf(JSON.stringify([entrant.id, offer.digest, rubric.name]))).slice(0, 32);
  const submission = await findSubmission(league.db, entrant, id);
  checkSize(offer.bytes, league.settings.limits.bundleBytes);
  if (!submission) await checkQuota(league.db, league.settings, entrant);
  return { id, rubric, submission };
}

async function submit(league: League, request: FastifyRequest): Promise<SubmissionView | null> {
  const { db, settings } = league;
  const entrant = entrantOf(request);
  const [digest, bytes] = [signedDigest(request), lengthOf(request)];
  const offer = readInput(OFFER, { ...(request.query as object), digest, bytes });
  const { id, rubric, submission } = await consider(league, entrant, offer);
  if (submission) return submission;
  const facts = { kind: 'submission', id, bytes, rubric: { name: rubric.name, digest: rubric.digest } } as const;
  function accept(object: string): Promise<void> {
    const receipt = makeReceipt(league, entrant, ['bundle.zip', digest], facts);
    return db.transaction().execute(async (tx) => {
      await lockEntrant(tx, entrant);
      if (await findSubmission(tx, entrant, id)) return;
      await checkQuota(tx, settings, entrant);
      await keepUpload(tx, object);
      await acceptRun(tx, { id, entrant: entrant.id, kind: 'submission', object }, rubric.digest);
      await tx.insertInto('submissions').values({ run: id, receipt }).execute();
    });
  }
  await receiveUpload(league, request, (content) => storeBundle(league, content, accept));
  return findSubmission(db, entrant, id);
}

/** One entrant's transactions then take turns, on whichever server, so that none slips past the quota. */
const lockEntrant = (tx: Database, { id, role }: Entrant) =>
  tx.updateTable('entrants').set({ role }).where('id', '=', id).execute();

export function addSubmissions(app: FastifyInstance, league: League): void {
  const own = signed(league, 'entrant');
  app.post('/api/submissions', own, async (request) => {
    const { submission } = await consider(league, entrantOf(request), readInput(OFFER, request.body));
    return { submission };
  });
  app.get<{ Params: { id: string } }>('/api/submissions/:id', own, async (request) => {
    const { id } = request.params;
    const found = /^[0-9a-f]+$/.test(id) && (await findSubmission(league.db, entrantOf(request), id));
    if (found) return found;
    throw new Refusal('not-found', 'You have no such submission.');
  });
  void app.register(async (scope) => {
    streamBodies(scope);
    scope.put('/api/submissions', own, (request) => submit(league, request));
  });
  repeat(app, 'orphans', 600_000, () => removeOrphans(league));
}
