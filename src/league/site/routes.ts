import { extname } from 'node:path';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { REPLAY_ASSETS } from '../../audit/public-replay.js';
import { formatJson } from '../../model/json.js';
import { ASSETS, FRONT } from '../../report/site/paths.js';
import type { EngineOptions } from '../../verify/options.js';
import { builtAsset } from '../../web/ui/page.js';
import { Refusal } from '../http/refusal.js';
import { endTurn } from '../http/turns.js';
import type { League } from '../league.js';
import { findGrading } from '../run-lookup.js';
import { trustOf } from '../trust.js';
import { evidenceServer } from './evidence.js';
import { pageServer } from './pages.js';
import type { Page } from './pages.worker.js';
import { listRuns } from './run-views.js';

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json; charset=utf-8',
  '.csv': 'text/csv; charset=utf-8',
  '.zip': 'application/zip',
};

function sendPage({ headers }: FastifyRequest, reply: FastifyReply, page: Page) {
  const etag = `W/"${page.tag}"`;
  reply.headers({ etag, vary: 'accept-encoding' });
  if (headers['if-none-match']?.includes(etag)) return reply.code(304).send();
  const takesGzip = /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(String(headers['accept-encoding']));
  if (takesGzip) reply.header('content-encoding', 'gzip');
  return reply.send(Buffer.from((takesGzip ? page.gzipped : page.plain).buffer));
}

/** Serves the pages of a static site, as they would be if it were published now. */
export function addSite(app: FastifyInstance, league: League, scratch: string, engines: EngineOptions): void {
  const { pageAt, describeRun } = pageServer(app, league);
  const evidenceAt = evidenceServer(app, league, scratch, engines);
  app.get('/api/runs', ({ query }) => listRuns(league.db, query));
  app.get<{ Params: { id: string } }>('/api/runs/:id', async (request, reply) => {
    const view = await describeRun((await findGrading(league.db, request.params.id)).run);
    return sendPage(request, reply.type('application/json').header('cache-control', 'no-cache'), view);
  });
  app.get('/trust.json', async (_, reply) => reply.type('application/json').send(formatJson(await trustOf(league))));
  app.get<{ Params: { '*': string } }>('/*', async (request, reply) => {
    const path = request.params['*'].replace(/(^|\/)$/, `$1${FRONT}`);
    const type = TYPES[extname(path)];
    const asset = REPLAY_ASSETS.find((name) => ASSETS + name === path);
    const found = type && !path.startsWith('api/') && (asset ?? (await pageAt(path, () => endTurn(request))));
    if (!found) throw new Refusal('not-found', 'The league has nothing at this address.');
    // Each page has its own policy, but only a header can keep it out of another site's frames.
    reply.type(type).headers({
      'cache-control': 'no-cache',
      'content-security-policy': "frame-ancestors 'self'",
      'x-content-type-options': 'nosniff',
    });
    if (typeof found === 'string') return reply.send(builtAsset(found));
    if ('tag' in found) return sendPage(request, reply, found);
    return reply.send(await evidenceAt(found, path));
  });
}
