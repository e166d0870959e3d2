import Fastify, { type FastifyInstance } from 'fastify';
import { messageOf, UsageError } from '../model/errors.js';
import { VERSION } from '../system/home.js';
import { repeat } from './chores.js';
import { addDisputes } from './disputes/routes.js';
import { addGrading, type GradingOptions } from './grading/graders.js';
import { limitAddresses } from './http/addresses.js';
import { answerRefusals } from './http/refusal.js';
import { mostConnections } from './http/room.js';
import { entrantOf, forgetOldNonces, isSigned, learnAdmittedKeys, signed } from './http/signed.js';
import { headLimits, refuseSlowBodies } from './http/slow-clients.js';
import { queueStrangers } from './http/turns.js';
import type { League } from './league.js';
import { openApi } from './openapi.js';
import { checkStore } from './places.js';
import { addPlay } from './play/routes.js';
import { rubricsOf } from './rubrics.js';
import { checkHasRuns } from './runs.js';
import { serverScratch } from './scratch.js';
import { refusalPage } from './site/refusal-page.js';
import { addSite } from './site/routes.js';
import { addSubmissions } from './submissions.js';

export interface ServeOptions extends GradingOptions {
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

function noCompiler(): never {
  throw new Error('A route of the league checks its input with `readInput`.');
}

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
  const description = JSON.stringify(openApi());
  app.get('/api/openapi.json', (_, reply) => reply.type('application/json').send(description));
  app.get('/api/me', signed(league), async (request) => {
    const { id, name, role } = entrantOf(request);
    return { id, name, role };
  });
  repeat(app, 'keys', 60_000, () => learnAdmittedKeys(league));
  repeat(app, 'nonces', 60_000, () => forgetOldNonces(league));
}

/** Serves a league until it is closed. @throws UsageError if it cannot listen. */
export async function serveLeague(league: League, options: ServeOptions = {}): Promise<Server> {
  const { port = PORT, host = '127.0.0.1', log, python, engines, engineTimeout } = options;
  await checkStore(league.store);
  await checkHasRuns(league);
  const app = Fastify({
    logger: log ? { stream: log } : false,
    bodyLimit: JSON_BYTES,
    http: headLimits(league),
    // No route has a schema of Fastify's, and its own compilers are slow to load.
    schemaController: { compilersFactory: { buildValidator: noCompiler, buildSerializer: noCompiler } },
    trustProxy: league.settings.proxies,
  });
  app.server.maxConnections = mostConnections() ?? Number.POSITIVE_INFINITY;
  answerRefusals(app, (refusal) => refusalPage(refusal, league.settings.title));
  refuseSlowBodies(app, league);
  await limitAddresses(app, league, isSigned);
  queueStrangers(app, isSigned);
  const scratch = serverScratch(app);
  await addGrading(app, league, scratch, options);
  await addPlay(app, league, scratch);
  addBasics(app, league);
  addSubmissions(app, league);
  addDisputes(app, league);
  addSite(app, league, scratch, { python, engines, engineTimeout });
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
