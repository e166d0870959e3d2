import websocket from '@fastify/websocket';
import type { FastifyInstance, FastifyRequest } from 'fastify';
import { z } from 'zod';
import { CLOSE, SOCKET_LIMITS } from '../../record/league/protocol.js';
import { runPaths } from '../../report/site/paths.js';
import { repeat } from '../chores.js';
import { Refusal } from '../http/refusal.js';
import { entrantOf, signed } from '../http/signed.js';
import type { League } from '../league.js';
import { findRubric } from '../rubrics.js';
import { Arena, safeCause } from './arena.js';
import { findAttempt, forfeit, startAttempt, verdictOf, viewOf } from './attempts.js';
import { closeAttempts, countOverdue, removeClosedFiles, runObject, tendAttempts } from './closing.js';
import type { Hosting } from './hosting.js';
import { Link } from './link.js';
import { type AttemptPlan, planOf } from './plan.js';
import { ATTEMPT_REQUEST } from './schemas.js';

const paramsOf = ({ params }: FastifyRequest) => params as { id: string; place: string };

function readAttemptRequest(body: unknown) {
  const { data, error } = ATTEMPT_REQUEST.safeParse(body);
  if (data) return data;
  throw new Refusal('invalid', `That does not ask for an attempt: ${z.prettifyError(error).replace(/\s+/g, ' ')}.`);
}

function addAttempts(app: FastifyInstance, league: League, arena: Arena, onForfeit: () => void): void {
  const own = signed(league, 'entrant');
  const attemptOf = (request: FastifyRequest) => findAttempt(league, entrantOf(request), paramsOf(request).id);

  async function check(plan: AttemptPlan, digest: string): Promise<void> {
    const { rubric } = await findRubric(league, digest);
    await (await arena.threads.keeper()).run({ plan, rubric }, { name: 'check' }).catch((error: unknown) => {
      app.log.error({ rubric: digest, cause: safeCause(plan, error) }, 'a rubric cannot be hosted');
      throw new Refusal('conflict', `The league cannot host every game of ${rubric.name}.`, 'Tell its operator.');
    });
  }

  app.post('/api/attempts', own, async (request) =>
    viewOf(league, await startAttempt(league, entrantOf(request), readAttemptRequest(request.body), check)),
  );
  app.get('/api/attempts/:id', own, async (request) => viewOf(league, await attemptOf(request)));
  app.post('/api/attempts/:id/forfeit', own, async (request) => {
    await forfeit(league, (await attemptOf(request)).id);
    onForfeit();
    return viewOf(league, await attemptOf(request));
  });
  app.get('/api/attempts/:id/sheet', own, async (request) => {
    const stored = await verdictOf(league, await attemptOf(request), ['sheet', 'seal']);
    if (stored?.row) return { sheet: stored.sheet, seal: stored.seal, page: runPaths({ id: stored.row }).page };
    throw new Refusal('conflict', 'The attempt has not been verified yet.');
  });
  app.get('/api/attempts/:id/run.zip', own, async (request, reply) => {
    const attempt = await attemptOf(request);
    if (planOf(attempt).run.heldOut) throw new Refusal('forbidden', 'The run has held-out games, so it is private.');
    if (attempt.closedAt === null) throw new Refusal('conflict', 'The attempt is still open.');
    return reply.type('application/zip').send(await league.store.get(runObject(attempt.id)));
  });

  const hostings = new WeakMap<FastifyRequest, Hosting | null>();
  // The episode is claimed before the upgrade, so that a refusal is an ordinary answer.
  async function claim(request: FastifyRequest): Promise<void> {
    const attempt = await attemptOf(request);
    const place = /^(0|[1-9]\d{0,6})$/.test(paramsOf(request).place) ? Number(paramsOf(request).place) : -1;
    if (!request.ws || !planOf(attempt).run.cells[place]) throw new Refusal('not-found', 'There is no such episode.');
    const hosting = await arena.host(attempt, place);
    if (hosting?.allowance.isSpent) throw new Refusal('too-many', 'The episode was sent too much in a second.');
    hostings.set(request, hosting);
  }
  app.get(
    '/api/attempts/:id/episodes/:place',
    { ...own, websocket: true, preHandler: claim },
    async (socket, request) => {
      const hosting = hostings.get(request);
      const link = new Link(socket, hosting?.allowance);
      if (hosting) return hosting.attach(link);
      const { episodes } = await viewOf(league, await attemptOf(request));
      const result = episodes[Number(paramsOf(request).place)]?.result;
      if (result) link.say({ type: 'result', result });
      link.close(CLOSE.done);
    },
  );
}

/** A server that is closing refuses a WebSocket before the plug-in sees it, and would wait for its socket for ever. */
function dropLateSockets(app: FastifyInstance): void {
  let isClosing = false;
  app.addHook('preClose', async () => {
    isClosing = true;
  });
  app.server.prependListener('upgrade', (_, socket) => isClosing && socket.destroy());
}

/** Adds live play to a league's server. */
export async function addPlay(app: FastifyInstance, league: League, scratch: string): Promise<void> {
  const arena = new Arena(league, app.log, scratch);
  await arena.renew();
  dropLateSockets(app);
  // Before the plug-in closes the sockets, so that no clock runs on without its player.
  app.addHook('preClose', () => arena.close());
  app.addHook('onClose', () => arena.threads.close());
  await app.register(websocket, {
    options: { maxPayload: SOCKET_LIMITS.messageBytes },
    errorHandler: (_, socket) => void setTimeout(() => socket.terminate(), 100),
  });
  repeat(app, 'lease', 1000, () => arena.renew());
  const tendNow = repeat(app, 'attempts', 250, () => tendAttempts(league, arena));
  const closeNow = repeat(app, 'closing', 250, () => closeAttempts(league, arena));
  arena.onSealed = () => {
    tendNow();
    closeNow();
  };
  addAttempts(app, league, arena, tendNow);
  repeat(app, 'overdue', 60_000, () => countOverdue(league));
  repeat(app, 'leftovers', 3600_000, () => removeClosedFiles(league));
}
