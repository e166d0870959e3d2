import type { Readable } from 'node:stream';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { LIMITS } from '../../model/limits.js';
import { getIfThere } from '../../store/objects.js';
import { type CaseFile, DISMISSAL, NEW_DISPUTE, NEW_REVIEW, OFFER } from '../api.js';
import { readInput } from '../http/input.js';
import { Refusal, refusing } from '../http/refusal.js';
import { entrantOf, signed, signedDigest } from '../http/signed.js';
import { checkSize, lengthOf, receiveUpload, streamBodies } from '../http/upload.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { findGrading } from '../run-lookup.js';
import { trustOf } from '../trust.js';
import { attachmentObject, noteUpload } from '../uploads.js';
import { dismiss, openCases, openDispute } from './disputes.js';
import { standingReviews, takeReview } from './reviews.js';

type ById = { Params: { id: string } };

async function gradingAsked(league: League, { params, query }: FastifyRequest<ById>) {
  const wanted = readInput(OFFER.pick({ rubric: true }), { ...(query as object) }).rubric;
  const asked = wanted === undefined ? undefined : await refusing(() => findRubric(league, wanted));
  return findGrading(league.db, params.id, asked?.rubric.digest);
}

/** All that a reviewer needs, beside the run's zip, to judge it as the league does. */
async function caseFile(league: League, request: FastifyRequest<ById>): Promise<CaseFile> {
  const { db } = league;
  const { run, rubric: digest } = await gradingAsked(league, request);
  const { rubric, screenshots } = await findRubric(league, digest);
  const evidenceIn = (table: 'gradedEpisodes' | 'earlierSeals') =>
    db.selectFrom(table).select('evidence').where('run', '=', run);
  const evidence = evidenceIn('gradedEpisodes').union(evidenceIn('earlierSeals'));
  const reviews = await standingReviews(db).select(['digest', 'seal']).where('evidence', 'in', evidence).execute();
  return { run, digest, rubric: { rubric, screenshots }, trust: await trustOf(league), reviews };
}

export function addDisputes(app: FastifyInstance, league: League): void {
  const { db, store } = league;
  const reviewer = signed(league, 'reviewer');
  app.post('/api/disputes', signed(league, 'entrant'), (request) =>
    openDispute(league, entrantOf(request), readInput(NEW_DISPUTE, request.body)),
  );
  app.get('/api/cases', reviewer, () => openCases(league));
  app.get<ById>('/api/cases/:id', reviewer, (request) => caseFile(league, request));
  app.get<ById>('/api/cases/:id/run.zip', reviewer, async ({ params }, reply) =>
    reply.type('application/zip').send(await store.get((await findGrading(db, params.id)).object)),
  );
  app.post<ById>('/api/cases/:id/dismissal', reviewer, async (request) =>
    dismiss(league, entrantOf(request), await gradingAsked(league, request), readInput(DISMISSAL, request.body)),
  );
  app.post('/api/reviews', reviewer, (request) =>
    takeReview(league, entrantOf(request), readInput(NEW_REVIEW, request.body).seal),
  );
  app.get<ById>('/api/attachments/:id', reviewer, async ({ params: { id } }, reply) => {
    const content = /^[0-9a-f]{64}$/.test(id) && (await getIfThere(store, attachmentObject(`sha256:${id}`)));
    if (!content) throw new Refusal('not-found', 'The league has no such attachment.');
    return reply.type('application/octet-stream').send(content);
  });
  void app.register(async (scope) => {
    streamBodies(scope);
    scope.put('/api/attachments', reviewer, async (request) => {
      const digest = signedDigest(request);
      const object = attachmentObject(digest);
      const keep = (content: Uint8Array | Readable) => noteUpload(db, object).then(() => store.put(object, content));
      // An empty file has no body.
      if (request.headers['content-length'] === '0') await keep(new Uint8Array());
      else {
        checkSize(lengthOf(request), LIMITS.imageBytes);
        await receiveUpload(league, request, keep);
      }
      return { digest };
    });
  });
}
