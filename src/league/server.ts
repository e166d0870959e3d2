import Fastify, { type FastifyInstance } from 'fastify';
import { messageOf, UsageError } from '../model/errors.js';
import { VERSION } from '../system/home.js';
import type { EngineOptions } from '../verify/options.js';
import { repeat } from './chores.js';
import { gradeWaiting } from './grading.js';
import { answerRefusals } from './http/refusal.js';
import { entrantOf, forgetOldNonces, isSigned, signed } from './http/signed.js';
import { headLimits, refuseSlowBodies } from './http/slow-clients.js';
import { queueStrangers } from './http/turns.js';
import type { League } from './league.js';
import { addPlay } from './play/routes.js';
import { rubricsOf } from './rubrics.js';

export interface ServeOptions extends EngineOptions {
  /** 0 takes any that is free. */
  port?: number;
  /** The default is loopback. */
  host?: string;
  /** Gets one line of JSON for each event. */
  log?: { write(line: string): void };
}

export interface Server {
  url: string;
  close(): Promise<void>;
}

const PORT = 8420;
const JSON_BYTES = 64 * 1024;

function addBasics(app: FastifyInstance, league: League): void {
  app.get('/healthz', { logLevel: 'warn' }, async () => {
    await league.db.selectFrom('rubrics').select('digest').limit(1).execute();
    return { ok: true };
  });
  app.get('/api/league', async () => ({
    protocol: 'tickproof-league/1',
    version: VERSION,
    key: league.key.publicKey,
    time: Date.now(),
    rubrics: (await rubricsOf(league)).map(({ rubric: { name, version, digest, paces } }) => ({
      name,
      version,
      digest,
      paces,
    })),
    limits: league.settings.limits,
  }));
  app.get('/api/me', signed(league), async (request) => {
    const { id, name, role } = entrantOf(request);
    return { id, name, role };
  });
  repeat(app, 'nonces', 60_000, () => forgetOldNonces(league));
}

/** Serves a league until it is closed. @throws UsageError if it cannot listen. */
export async function serveLeague(league: League, options: ServeOptions = {}): Promise<Server> {
  const { port = PORT, host = '127.0.0.1', log, python, engines, engineTimeout } = options;
  const app = Fastify({ logger: log ? { stream: log } : false, bodyLimit: JSON_BYTES, http: headLimits(league) });
  answerRefusals(app);
  refuseSlowBodies(app, league);
  queueStrangers(app, isSigned);
  await addPlay(app, league);
  addBasics(app, league);
  repeat(app, 'grading', 200, () => gradeWaiting(league, { python, engines, engineTimeout }));
  try {
    return { url: await app.listen({ port, host }), close: () => app.close() };
  } catch (error) {
    await app.close();
    throw new UsageError(`Cannot serve the league: ${messageOf(error)}.`, {
      code: 'unavailable',
      hint: (option) => `Choose another ${option('port')} or ${option('host')}.`,
      cause: error,
    });
  }
}
