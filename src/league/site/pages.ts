import type { FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Piscina } from 'piscina';
import { FRONT } from '../../report/site/paths.js';
import { repeat } from '../chores.js';
import { takingTurns } from '../http/turns.js';
import type { League } from '../league.js';
import { currentRevision } from '../runs.js';
import { startServerThreads } from '../threads.js';
import { trustOf } from '../trust.js';
import type { Page, PageAnswer, PageJob, PagesData } from './pages.worker.js';

const KEPT_BYTES = 256 * 1024 * 1024;
/** With more changes than this, the board is brought up to date before anyone asks. */
const MOST_BEHIND = 20;
const FOLLOW_MS = 1000;

/** Each kind of page waits in its own queue, so the board is never behind more than one of any other kind. */
function kindOf(path: string): string {
  if (path === FRONT) return 'front';
  return /^rankings\/[^/]+\/index\.html$/.test(path) ? 'ranking' : 'other';
}

/** The site's pages, which another thread makes. Each is made once for each revision of the board. */
export function pageServer(app: FastifyInstance, league: League) {
  const { folder, db, settings } = league;
  const workerData: PagesData = { folder, places: { db: settings.db, store: settings.store } };
  const kept = new LRUCache<string, Page & PageJob>({
    maxSize: KEPT_BYTES,
    sizeCalculation: ({ plain, gzipped }) => 1 + plain.length + gzipped.length,
  });
  const making = new Map<string, Promise<PageAnswer>>();
  const inTurn = takingTurns(1);
  let thread: Promise<Piscina> | undefined;
  let isClosing = false;
  app.addHook('preClose', async () => {
    isClosing = true;
  });

  function onThread<Answer>(kind: string, name: string, task?: unknown): Promise<Answer> {
    thread ??= startServerThreads(app.log, 'pages', 1, { workerData });
    const started = thread;
    return inTurn(kind, async () => (await started).run(task, { name }));
  }

  async function make(job: PageJob): Promise<PageAnswer> {
    const answer = await onThread<PageAnswer>(kindOf(job.path), 'default', job);
    if (answer && 'tag' in answer) kept.set(job.path, { ...answer, ...job });
    return answer;
  }

  /** What is at a path as the board is now. `onWait` is called if it has yet to be made. */
  async function pageAt(path: string, onWait?: () => void): Promise<PageAnswer> {
    const job = { path, revision: await currentRevision(db), trust: JSON.stringify(await trustOf(league)) };
    const page = kept.get(path);
    if (page && page.revision >= job.revision && page.trust === job.trust) return page;
    onWait?.();
    const key = JSON.stringify(job);
    const made = making.get(key) ?? make(job).finally(() => making.delete(key));
    making.set(key, made);
    return made;
  }

  let [followed, lastSeen] = [0, 0];
  repeat(app, 'board', FOLLOW_MS, async () => {
    const revision = await currentRevision(db);
    const isQuiet = revision === lastSeen;
    lastSeen = revision;
    try {
      if (revision - followed > MOST_BEHIND) {
        followed = revision;
        await pageAt(FRONT);
      } else if (isQuiet && thread) await onThread('other', 'save');
    } catch (error) {
      if (!isClosing) throw error;
    }
  });
  // Hooks of closing run from the last, so the chore is not waited for.
  app.addHook('onClose', async () => (await thread)?.destroy());

  return { pageAt, describeRun: (run: string) => onThread<Page>('other', 'describeRun', run) };
}
