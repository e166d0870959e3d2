import type { Input } from '../../../model/engine.js';
import { EvidenceError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import type { ShownDecision } from '../../../model/findings.js';
import { LIMITS } from '../../../model/limits.js';
import { type Decision, parseDecisions } from '../decision-log.js';
import type { ReplayChecking } from './replay.js';

export const decisionsFile = (folder: string) => `${folder}decisions.jsonl`;

/** Null for an episode that has no such log. */
export function readDecisions(files: Files, folder: string): Decision[] | null {
  const file = decisionsFile(folder);
  return files.sizes.has(file) ? parseDecisions(files.read(file, LIMITS.logBytes), file) : null;
}

export function showDecision({ tick, reply, responseUs, fault }: Decision): ShownDecision {
  const actions = reply && (reply.actions.join(', ') || 'no action');
  const landed = reply && reply.tick !== tick ? ` (landed at tick ${reply.tick})` : '';
  const text = actions ? actions + landed : `no reply: ${fault ? (fault.cause ?? fault.how) : 'the game ended first'}`;
  return { tick, reply: text, milliseconds: responseUs === undefined ? null : responseUs / 1000 };
}

function checkNonces(decisions: readonly Decision[], file: string): string[] {
  const nonces = new Set<string>();
  for (const { nonce, tick } of decisions) {
    if (nonces.has(nonce)) {
      throw new EvidenceError('nonce-reused', `${file} uses a nonce a second time, at tick ${tick}.`, { file, tick });
    }
    nonces.add(nonce);
  }
  return [...nonces];
}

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
function checkEnding(decisions: readonly Decision[], { record }: ReplayChecking, file: string): void {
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

/** Checks the decisions against the inputs and the ending, and notes their nonces for the checks of the whole run. */
export function checkDecisions(checking: ReplayChecking, decisions: readonly Decision[]): void {
  const file = decisionsFile(checking.episode.folder);
  checking.findings.nonces = checkNonces(decisions, file);
  checkInputs(decisions, checking.request.inputs, file);
  checkEnding(decisions, checking, file);
  checking.findings.checks.push('decisions');
}
