import { firstRepeat } from '../../../model/collections.js';
import type { Input } from '../../../model/engine.js';
import { EvidenceError } from '../../../model/errors.js';
import { type Checklist, passed } from '../../checklist.js';
import type { Decision } from '../decision-log.js';
import { DECISIONS } from '../layout.js';
import type { ReplayEpisode } from './context.js';

function checkInputs(decisions: readonly Decision[], inputs: readonly Input[], file: string): void {
  const differ = (tick: number) =>
    new EvidenceError('decisions-differ', `The replies in ${file} are not the logged inputs, from tick ${tick}.`, {
      file,
      tick,
    });
  let next = 0;
  for (const { reply } of decisions) {
    if (!reply) continue;
    for (const action of reply.actions) {
      const input = inputs[next++];
      if (input?.tick !== reply.tick || input.action !== action)
        throw differ(Math.min(reply.tick, input?.tick ?? reply.tick));
    }
  }
  const extra = inputs[next];
  if (extra) throw differ(extra.tick);
}

/** Only the last decision may go unanswered, and the episode ends by a fault exactly when that one does. */
function checkEnding(decisions: readonly Decision[], { record }: ReplayEpisode, file: string): void {
  const last = decisions.at(-1);
  const early = decisions.find((each) => (each.reply ? each.fault : each !== last));
  if (early) {
    const { tick } = early;
    throw new EvidenceError('inconsistent', `${file} goes on after the agent failed at tick ${tick}.`, { file, tick });
  }
  if ((last?.fault?.how ?? 'game-over') !== record.ended.how) {
    const message = `The episode says that it ended by "${record.ended.how}", and the last line of ${file} does not.`;
    throw new EvidenceError('inconsistent', message, { file });
  }
}

/** Checks the decisions against the inputs and the ending, and gives their nonces to the checks of the whole run. */
export async function* checkDecisions(context: ReplayEpisode, decisions: readonly Decision[]): Checklist {
  const file = context.episode.folder + DECISIONS;
  const tick = firstRepeat(decisions, ({ nonce }) => nonce)?.tick;
  if (tick !== undefined)
    throw new EvidenceError('nonce-reused', `${file} uses a nonce a second time, at tick ${tick}.`, { file, tick });
  // Before the rest, so that an episode which shares one is rejected however this one ends.
  yield { nonces: decisions.map(({ nonce }) => nonce) };
  checkInputs(decisions, context.request.inputs, file);
  yield passed('decisions', checkEnding(decisions, context, file));
}
