import { extname } from 'node:path';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Piscina } from 'piscina';
import { REPLAY_ASSETS } from '../../audit/public-replay.js';
import { formatJson } from '../../model/json.js';
import { ASSETS, FRONT } from '../../report/site/paths.js';
import { startThreads } from '../../system/threads.js';
import type { EngineOptions } from '../../verify/options.js';
import { builtAsset } from '../../web/ui/page.js';
import { Refusal } from '../http/refusal.js';
import { endTurn } from '../http/turns.js';
import type { League } from '../league.js';
import { currentRevision } from '../runs.js';
import { trustOf } from '../trust.js';
import { evidenceServer } from './evidence.js';
import type { Page, PageAnswer, PageJob, PagesData } from './pages.worker.js';

const KEPT_BYTES = 256 * 1024 * 1024;
const MOST_WAITING = 256;

const TYPES: Record<string, string> = {
  '.html': 'text/html; charset=utf-8',
  '.css': 'text/css; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json; charset=utf-8',
  '.csv': 'text/csv; charset=utf-8',
  '.zip': 'application/zip',
};

/** Gives what is at a path as the board is now. A page is made once for each revision of it. */
function pageServer(app: FastifyInstance, league: League): (path: string) => Promise<PageAnswer> {
  const { folder, db, settings } = league;
  const workerData: PagesData = { folder, places: { db: settings.db, store: settings.store } };
  const kept = new LRUCache<string, Page & PageJob>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ plain, gzipped }) => 1 + plain.length + gzipped.length,
  });
  const making = new Map<string, Promise<PageAnswer>>();
  let thread: Promise<Piscina> | undefined;
  app.addHook('onClose', async () => (await thread)?.destroy());

  async function make(job: PageJob): Promise<PageAnswer> {
    thread ??= startThreads('pages', 1, { workerData });
    const answer: PageAnswer = await (await thread).run(job);
    if (answer && 'tag' in answer) kept.set(job.path, { ...answer, ...job });
    return answer;
  }

  return async (path) => {
    const job = { path, revision: await currentRevision(db), trust: JSON.stringify(await trustOf(league)) };
    const page = kept.get(path);
    if (page && page.revision >= job.revision && page.trust === job.trust) return page;
    const key = JSON.stringify(job);
    if (!making.has(key) && making.size >= MOST_WAITING)
      throw new Refusal('too-many', 'The league is making other pages.', 'Try again in a moment.');
    const made = making.get(key) ?? make(job).finally(() => making.delete(key));
    making.set(key, made);
    return made;
  };
}

function sendPage({ headers }: FastifyRequest, reply: FastifyReply, page: Page) {
  const etag = `W/"${page.tag}"`;
  reply.headers({ etag, vary: 'accept-encoding' });
  if (headers['if-none-match']?.includes(etag)) return reply.code(304).send();
  const takesGzip = /\bgzip\b(?!;\s*q=0(\.0*)?\s*(,|$))/.test(String(headers['accept-encoding']));
  if (takesGzip) reply.header('content-encoding', 'gzip');
  return reply.send(Buffer.from((takesGzip ? page.gzipped : page.plain).buffer));
}

/** Serves the pages of a static site, as they would be if it were published now. */
export async function addSite(app: FastifyInstance, league: League, engines: EngineOptions): Promise<void> {
  const pageAt = pageServer(app, league);
  const evidenceAt = await evidenceServer(app, league, engines);
  app.get('/trust.json', async (_, reply) => reply.type('application/json').send(formatJson(await trustOf(league))));
  app.get<{ Params: { '*': string } }>('/*', async (request, reply) => {
    const path = request.params['*'].replace(/(^|\/)$/, `$1${FRONT}`);
    const type = TYPES[extname(path)];
    const asset = REPLAY_ASSETS.find((name) => ASSETS + name === path);
    const found = type && !path.startsWith('api/') && (asset ?? (await pageAt(path)));
    if (!found) throw new Refusal('not-found', 'The league has nothing at this address.');
    // Each page has its own policy, but only a header can keep it out of another site's frames.
    reply.type(type).headers({
      'cache-control': 'no-cache',
      'content-security-policy': "frame-ancestors 'self'",
      'x-content-type-options': 'nosniff',
    });
    if (typeof found === 'string') return reply.send(builtAsset(found));
    if ('tag' in found) return sendPage(request, reply, found);
    endTurn(request);
    return reply.send(await evidenceAt(found, path));
  });
}
