import { existsSync } from 'node:fs';
import { call, type LeagueLink } from '../../record/league/client.js';
import type { DisputeView } from '../api.js';
import { runIdIn } from '../run-id.js';

/** `run` is a run's id, its page's address, or a copy of the run or of its sheet. @throws UsageError */
export async function dispute(link: LeagueLink, run: string, episode: string, reason: string): Promise<DisputeView> {
  const named = existsSync(run)
    ? { evidence: await (await import('./own-copy.js')).evidenceIn(run, episode) }
    : { run: runIdIn(run) };
  return call(link, 'POST', '/api/disputes', { json: { ...named, episode, reason } });
}
