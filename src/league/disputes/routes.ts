import type { FastifyInstance } from 'fastify';
import { UsageError } from '../../model/errors.js';
import { LIMITS } from '../../model/limits.js';
import { type CaseFile, DISMISSAL, NEW_DISPUTE, NEW_REVIEW, OFFER } from '../api.js';
import { readInput } from '../http/input.js';
import { Refusal, refusing } from '../http/refusal.js';
import { entrantOf, signed, signedDigest } from '../http/signed.js';
import { checkSize, lengthOf, storeUpload, streamBodies } from '../http/upload.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { findGrading } from '../run-lookup.js';
import { trustOf } from '../trust.js';
import { dismiss, openCases, openDispute } from './disputes.js';
import { attachmentObject, takeReview } from './reviews.js';

type ById = { Params: { id: string } };

/** All that a reviewer needs, beside the run's zip, to judge it as the league does. */
async function caseFile(league: League, id: string, wanted?: string): Promise<CaseFile> {
  const { db } = league;
  const asked = wanted === undefined ? undefined : await refusing(() => findRubric(league, wanted));
  const { run, rubric: digest } = await findGrading(db, id, asked?.rubric.digest);
  const { rubric, screenshots } = await findRubric(league, digest);
  const evidence = db.selectFrom('gradedEpisodes').select('evidence').where('run', '=', run);
  const reviews = await db.selectFrom('reviews').select(['digest', 'seal']).where('evidence', 'in', evidence).execute();
  return { run, digest, rubric: { rubric, screenshots }, trust: await trustOf(league), reviews };
}

export function addDisputes(app: FastifyInstance, league: League): void {
  const { db, store } = league;
  const reviewer = signed(league, 'reviewer');
  app.post('/api/disputes', signed(league, 'entrant'), (request) =>
    openDispute(league, entrantOf(request), readInput(NEW_DISPUTE, request.body)),
  );
  app.get('/api/cases', reviewer, () => openCases(league));
  app.get<ById>('/api/cases/:id', reviewer, ({ params, query }) =>
    caseFile(league, params.id, readInput(OFFER.pick({ rubric: true }), { ...(query as object) }).rubric),
  );
  app.get<ById>('/api/cases/:id/run.zip', reviewer, async ({ params }, reply) =>
    reply.type('application/zip').send(await store.get((await findGrading(db, params.id)).object)),
  );
  app.post<ById>('/api/cases/:id/dismissal', reviewer, (request) =>
    dismiss(league, entrantOf(request), { run: request.params.id, ...readInput(DISMISSAL, request.body) }),
  );
  app.post('/api/reviews', reviewer, (request) =>
    takeReview(league, entrantOf(request), readInput(NEW_REVIEW, request.body).seal),
  );
  app.get<ById>('/api/attachments/:id', reviewer, async ({ params: { id } }, reply) => {
    const missing = new Refusal('not-found', 'The league has no such attachment.');
    if (!/^[0-9a-f]{64}$/.test(id)) throw missing;
    const content = await store.get(attachmentObject(`sha256:${id}`)).catch((error: unknown) => {
      throw error instanceof UsageError && error.code === 'not-found' ? missing : error;
    });
    return reply.type('application/octet-stream').send(content);
  });
  void app.register(async (scope) => {
    streamBodies(scope);
    scope.put('/api/attachments', reviewer, async (request) => {
      const digest = signedDigest(request);
      // An empty file has no body.
      if (request.headers['content-length'] === '0') await store.put(attachmentObject(digest), new Uint8Array());
      else {
        checkSize(lengthOf(request), LIMITS.imageBytes);
        await storeUpload(league, request, attachmentObject(digest));
      }
      return { digest };
    });
  });
}
