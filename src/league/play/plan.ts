import { manifestText, type RunPlan } from '../../formats/native/write/run-writer.js';
import { digestOf } from '../../model/digest.js';
import type { LeagueEntrant } from '../../model/generated/run.js';
import type { Rubric } from '../../model/rubric.js';
import { chooseCells } from '../../record/cells.js';
import type { AttemptRequest } from '../../record/league/protocol.js';
import { choosePace, paceFor } from '../../record/open-run.js';
import { makeRunPlan } from '../../record/set-up.js';
import type { Attempt } from '../database/tables.js';
import type { Settings } from '../settings.js';

/** All that an attempt's episodes are played and sealed from, on whichever server. */
export interface AttemptPlan extends Pick<AttemptRequest, 'timing' | 'origin'> {
  run: RunPlan & { id: string; pace: string };
}

export const planOf = ({ plan }: Pick<Attempt, 'plan'>): AttemptPlan => JSON.parse(plan);

/** Draws an attempt's seeds. @throws UsageError for a pace that the rubric does not allow. */
export function planAttempt(
  { id, entrant }: { id: string; entrant: LeagueEntrant },
  { agent, pace: wanted, timing, origin }: AttemptRequest,
  rubric: Rubric,
  { answerSeconds, episodeSeconds }: Settings['limits'],
): AttemptPlan {
  const options = { ...agent, out: '', pace: wanted, witnessed: true };
  const cells = chooseCells(rubric, {});
  const pace = choosePace({ ...options, pace: paceFor(cells, rubric, options) }, {}, rubric);
  const timeouts = { idleSeconds: answerSeconds, ...(pace.startsWith('ticks:') && { totalSeconds: episodeSeconds }) };
  const run = makeRunPlan(options, rubric, { defaultName: agent.name, pace, cells });
  return { run: { id, ...run, pace, timeouts, isolation: 'league', entrant }, timing, origin };
}

/** The digest of the attempt's `run.json`. On a receipt it binds the league to seeds that it does not show. */
export const manifestDigest = ({ run }: AttemptPlan) => digestOf(manifestText(run));
