// An attempt has only so much time, or a bad one could be kept out of its entrant's mean. Time is counted only while
// the league can host it, and a fault of the league's gives it all afresh, since its entrant may have gone to bed.
import { PATIENCE_MS } from '../../record/league/client.js';
import type { Attempt, Database } from '../database/tables.js';
import type { League } from '../league.js';
import { type EpisodeKey, episodeRow } from './claim.js';

const COUNT_EVERY_MS = 5000;
const [SOONEST_RETRY_MS, LATEST_RETRY_MS] = [500, 300_000];
const AFRESH = { leftMs: null, idleLeftMs: null };

export interface Timed extends Pick<Attempt, 'id' | 'movedAt' | 'leftMs' | 'idleLeftMs'> {
  isInPlay: boolean;
  isPostponed: boolean;
}

/** Takes the time since the last count from what an attempt has left, and forfeits it if that was all. */
export async function countTime({ db, settings }: League, attempt: Timed): Promise<void> {
  const { attemptSeconds, abandonSeconds } = settings.limits;
  const stepMs = Math.min(COUNT_EVERY_MS, Math.min(attemptSeconds, abandonSeconds) * 100);
  const now = Date.now();
  const passedMs = now - attempt.movedAt;
  if (passedMs < stepMs) return;
  // Much more than a step means that no server was there to count.
  const spentMs = Math.min(passedMs, stepMs + 1000);
  const leftMs = (attempt.leftMs ?? attemptSeconds * 1000) - spentMs;
  const idleLeftMs = (attempt.idleLeftMs ?? attemptSeconds * 1000) - (attempt.isInPlay ? 0 : spentMs);
  const isOverdue = Math.min(leftMs, idleLeftMs) <= 0;
  const hasFailed = attempt.isPostponed || passedMs > PATIENCE_MS;
  const counted = hasFailed ? AFRESH : { leftMs, idleLeftMs, ...(isOverdue && { forfeitedAt: now }) };
  // Where another server has counted it, or a fault has been noted meanwhile, this changes nothing.
  await db.transaction().execute((tx) =>
    tx
      .updateTable('attempts')
      .set({ ...counted, movedAt: now })
      .where('id', '=', attempt.id)
      .where('movedAt', '=', attempt.movedAt)
      .execute(),
  );
}

/** Waiting for room on a server costs an attempt no time. */
export async function noteWait(db: Database, id: string): Promise<void> {
  await db.updateTable('attempts').set({ movedAt: Date.now() }).where('id', '=', id).execute();
}

/** Postpones an episode's attempt. The longer ago its first failure, the longer the league waits to try again. */
export function noteFault(db: Database, key: EpisodeKey, firstFailedAt: number | null): Promise<void> {
  const now = Date.now();
  const failedAt = firstFailedAt ?? now;
  const waitMs = Math.min(Math.max(Math.round((now - failedAt) / 4), SOONEST_RETRY_MS), LATEST_RETRY_MS);
  return db.transaction().execute(async (tx) => {
    await tx
      .updateTable('attempts')
      .set({ ...AFRESH, movedAt: now })
      .where('id', '=', key.attempt)
      .execute();
    await episodeRow(tx, key)
      .set({ failedAt, retryAt: now + waitMs })
      .execute();
  });
}
