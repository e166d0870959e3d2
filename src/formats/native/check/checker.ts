import { capturedKindOf } from '../../../evidence/table.js';
import { UnscoredError, unlessProblem } from '../../../model/errors.js';
import type { Playback } from '../../../model/findings.js';
import { isCaptured } from '../../../model/rubric.js';
import type { Checker, Checking } from '../../checker.js';
import { TICKS_PER_GAME_SECOND } from '../../pace.js';
import { asCaptured } from '../captured.js';
import { authenticate, readRecord } from './authenticate.js';
import { readDecisions, showDecision } from './decisions.js';
import { describeInputLog } from './input-log.js';
import type { NativeChecking } from './native-checking.js';
import { checkReplay, readFrames, readInputs, requestFor } from './replay.js';

function disclose({ record, findings }: NativeChecking): void {
  const { origin, ended, wallSeconds, interruptions, attempts } = record;
  Object.assign(findings, { origin, ended }, wallSeconds !== null && { wallSeconds });
  Object.assign(findings, interruptions.length > 0 && { interruptions }, attempts.length > 0 && { attempts });
}

function checkStarted({ record: { ended } }: NativeChecking): void {
  if (ended.how !== 'setup-failed' && ended.how !== 'agent-never-started') return;
  const what = ended.how === 'setup-failed' ? 'The game could not be set up' : 'The agent never started';
  throw new UnscoredError('setup-failed', ended.cause ? `${what}: ${ended.cause}` : `${what}.`);
}

async function grade(checking: NativeChecking): Promise<void> {
  const { rules, record } = checking;
  if (record.replay && !isCaptured(rules)) return checkReplay(checking, record.replay, rules);
  if (rules === null) throw new UnscoredError('rules-differ', 'The rubric has no rules for this game.');
  if (isCaptured(rules)) {
    const { files, episode, screenshots, findings } = checking;
    if (record.video) await (await import('./video-chunks.js')).checkRecording(checking);
    const kind = capturedKindOf(rules);
    const { problems, ...found } = await kind.grade(asCaptured(files, episode, record), rules, screenshots);
    Object.assign(findings, found);
    findings.problems.push(...problems);
    findings.checks.push(kind.check);
    return;
  }
  throw new UnscoredError(
    'evidence-missing',
    'The rubric asks for a replay, and this episode has no inputs and frames.',
  );
}

async function check(unsealed: Checking): Promise<void> {
  const checking = await authenticate(unsealed);
  disclose(checking);
  if (!checking.record.replay) await describeInputLog(checking);
  checkStarted(checking);
  await grade(checking);
}

async function playback(checking: Checking): Promise<Playback | null> {
  const {
    files,
    episode: { folder },
  } = checking;
  const claim = readRecord(files, folder).replay;
  if (!claim) return null;
  const request = requestFor(checking, claim, readInputs(files, folder));
  const kind = claim.frameDigest;
  const values = kind && (await unlessProblem(() => readFrames(files, folder, request.ticks)));
  return {
    engine: claim.engine,
    request,
    ticksPerSecond: TICKS_PER_GAME_SECOND,
    decisions: (await unlessProblem(() => readDecisions(files, folder)))?.map(showDecision) ?? [],
    ...(kind && values && { digests: { kind, values } }),
  };
}

export const nativeChecker: Checker = { check, playback };
