import { basename } from 'node:path';
import type { Readable } from 'node:stream';
import type { FastifyInstance } from 'fastify';
import { LRUCache } from 'lru-cache';
import type { Piscina } from 'piscina';
import { digestOf, hexOf } from '../../model/digest.js';
import { withheld } from '../../model/withheld.js';
import { count } from '../../model/wording.js';
import { getIfThere } from '../../store/objects.js';
import { VERSION } from '../../system/home.js';
import type { EngineOptions } from '../../verify/options.js';
import { Refusal } from '../http/refusal.js';
import type { League } from '../league.js';
import { lendScratch } from '../lent-scratch.js';
import { openStore } from '../places.js';
import { findRubric } from '../rubrics.js';
import { startServerThreads } from '../threads.js';
import type { ReplaysData, ReplaysJob } from './replays.worker.js';
import type { RowGrading } from './standings.js';

/** All under it can be made again, so a backup leaves it out. */
const SITE_PREFIX = 'site/';
const MOST_WAITING = 8;
/** A file that could not be made is tried again, since the cause may have passed. The pause doubles each time. */
const FIRST_PAUSE_MS = 1000;
const LONGEST_PAUSE_MS = 3600_000;

/** Gives a row's replay or bundle. They are made when the first is asked for, one run at a time, and then stored. */
export function evidenceServer(app: FastifyInstance, league: League, scratch: string, engines: EngineOptions) {
  const { folder, settings } = league;
  // It has its own connections, so that slow downloads hold none that play needs.
  const store = openStore(folder, settings);
  const options = { ...engines, title: settings.title };
  const workerData: ReplaysData = { folder, places: { store: settings.store }, options };
  const making = new Map<string, Promise<void>>();
  const tried = new LRUCache<string, { pauseMs: number; retryAt: number }>({ max: 10_000 });
  let thread: Promise<Piscina> | undefined;
  app.addHook('preClose', async () => (await thread)?.destroy());

  async function make({ grading, prefix }: Omit<ReplaysJob, 'rubric'>): Promise<void> {
    const { rubric, screenshots } = await findRubric(league, grading.rubric);
    const job: ReplaysJob = { grading, prefix, rubric: { rubric, screenshots } };
    thread ??= startServerThreads(app.log, 'replays', 1, {
      workerData,
      resourceLimits: { maxOldGenerationSizeMb: 2048 },
    });
    const pool = await thread;
    const missed: number | undefined = await lendScratch(scratch, job, (lent) => pool.run(lent)).catch(
      (error: unknown) => {
        app.log.error({ run: grading.run, cause: withheld('Cannot make them', error).message }, 'replays failed');
      },
    );
    if (missed) app.log.warn({ run: grading.run, missed }, 'some of the evidence could not be published');
    // Even with no fault, a file that is still not there must not be made for each visitor.
    const pauseMs = Math.min(2 * (tried.get(prefix)?.pauseMs ?? FIRST_PAUSE_MS / 2), LONGEST_PAUSE_MS);
    tried.set(prefix, { pauseMs, retryAt: Date.now() + pauseMs });
  }

  const secondsToWait = (prefix: string) => Math.ceil(((tried.get(prefix)?.retryAt ?? 0) - Date.now()) / 1000);

  return async (grading: RowGrading, path: string): Promise<Readable> => {
    const stamp = hexOf(digestOf(JSON.stringify([VERSION, options, grading.sheet]))).slice(0, 16);
    const prefix = `${SITE_PREFIX}${grading.run}/${hexOf(grading.rubric).slice(0, 16)}/${stamp}/`;
    const key = prefix + basename(path);
    let content = await getIfThere(store, key);
    if (!content && secondsToWait(prefix) <= 0) {
      if (!making.has(prefix) && making.size >= MOST_WAITING)
        throw new Refusal('too-many', 'The league is making other replays.', 'Try again in a moment.');
      const made = making.get(prefix) ?? make({ grading, prefix }).finally(() => making.delete(prefix));
      making.set(prefix, made);
      await made;
    }
    content ??= await getIfThere(store, key);
    if (content) return content;
    const seconds = Math.max(1, secondsToWait(prefix));
    const hint = `Ask again in ${count(seconds, 'second')}.`;
    throw new Refusal('unavailable', "That could not be made from the run's evidence.", hint, seconds);
  };
}
