import canonicalize from 'canonicalize';
import { describeInputs } from '../../../grade/activity.js';
import { digestOf } from '../../../model/digest.js';
import type { Engine, ReplayRequest, ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Anchors } from '../../../model/generated/gymnasium-options.js';
import { validate as validResult } from '../../../model/generated/gymnasium-result.js';
import { parseJson } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { beginningsOf, confirmedReplay } from '../../../replay/confirm.js';
import { type Checklist, passed } from '../../checklist.js';
import type { EpisodeContext } from '../../format.js';
import { requireLimit, rulesFor } from '../../rules.js';
import { digestOfTexts } from '../../text-digest.js';
import { type Recorded, readRecorded, requestFor, returnOf, rubricOptions } from '../episode.js';
import { ENGINE, RESULT, SETUP, STEPS } from '../layout.js';
import type { GymnasiumExpected } from '../read.js';
import { compareSteps, replayDetails } from './compare.js';

/** The return that scores a half, where nothing gives a scale. */
const HALF_RETURN = 100;

/** An environment whose threshold is not above 0 charges for each step, so the worst return is a point a step. */
export function registeredAnchors(threshold: number | null, limitTicks: number): Anchors | null {
  if (threshold === null) return null;
  const low = threshold > 0 ? 0 : -limitTicks;
  return low < threshold ? { low, high: threshold } : null;
}

/** From 0 to 1. Without anchors it rises with the return and never reaches 1, so it still ranks agents. */
export function scaleReturn(total: number, anchors: Anchors | null, negativeReturns = false): number {
  if (!anchors && negativeReturns) return (1 + total / (Math.abs(total) + HALF_RETURN)) / 2;
  if (!anchors) return total > 0 ? total / (total + HALF_RETURN) : 0;
  return Math.min(1, Math.max(0, (total - anchors.low) / (anchors.high - anchors.low)));
}

function checkRules(context: EpisodeContext, { setup }: Recorded, { limitTicks }: ReplayRequest): void {
  const rules = rulesFor(context, ENGINE, setup.version);
  requireLimit({ played: limitTicks, asked: rules?.limitTicks });
  const played = canonicalize(setup.kwargs);
  const allowed = canonicalize(rubricOptions(context).kwargs ?? {});
  if (played === allowed) return;
  const message = `It was played with the keyword arguments ${played?.slice(0, 300)}, and ${rules ? `the rubric has ${allowed?.slice(0, 300)}` : 'only a rubric may set any'}.`;
  const hint =
    'If they are the task that you mean, use `tickproof rubric derive`. It leaves out any that could name a file or a module: read those, add them to options.kwargs and freeze the rubric.';
  throw new UnscoredError('rules-differ', message, { file: context.episode.folder + SETUP, hint });
}

/** Gives the return. */
function checkResult({ files }: EpisodeContext, recorded: Recorded): number {
  const { folder, steps } = recorded;
  const file = folder + RESULT;
  const claim = parseJson(files.read(file, LIMITS.lineBytes), validResult, file);
  const total = returnOf(recorded);
  // Another recorder may add in another order.
  const isClose = Math.abs(claim.return - total) <= 1e-9 * Math.max(1, Math.abs(claim.return));
  if (claim.steps === steps.length && isClose) return total;
  const message = `${file} claims a return of ${claim.return} in ${claim.steps} steps, and ${STEPS} has ${total} in ${steps.length}.`;
  throw new EvidenceError('inconsistent', message, { file });
}

async function checkReplay(engine: Engine, request: ReplayRequest, recorded: Recorded): Promise<ReplayResult> {
  function check(part: ReplayRequest): Promise<ReplayResult> {
    const steps = recorded.steps.slice(0, part.ticks);
    return confirmedReplay(engine, part, {}, (replay) => compareSteps({ ...recorded, steps }, replay));
  }
  for (const beginning of beginningsOf(request)) await check(beginning);
  return check(request);
}

export async function* checklist(context: EpisodeContext<GymnasiumExpected>): Checklist {
  const { folder, expected } = context.episode;
  const texts = digestOfTexts(context.files, [folder + SETUP, folder + STEPS, folder + RESULT]);
  yield { evidence: digestOf(JSON.stringify([expected.run, texts])) };
  const recorded = readRecorded(context);
  yield { engine: { name: ENGINE, version: recorded.setup.version } };
  const request = requestFor(context, recorded);
  yield passed('inputs', checkRules(context, recorded, request));

  const result = await checkReplay(await context.engine(ENGINE), request, recorded).catch((error: unknown) => {
    // The replay goes first, since it names the step. Where it cannot judge, a false result is still false.
    if (error instanceof UnscoredError) checkResult(context, recorded);
    throw error;
  });
  yield { checks: ['observations', 'rewards'] };
  const total = checkResult(context, recorded);
  yield passed('outcome');

  const { outcome, ticks } = result;
  const gaveUp = outcome === 'unfinished';
  yield { ticks, outcome, rawScore: total, origin: 'imported', ended: { how: gaveUp ? 'agent-exited' : 'game-over' } };
  // Steps have no times, so the activity has a count and no rates.
  yield describeInputs(request.inputs, ticks, () => 0);
  // Where each step costs, giving up early would otherwise be the best play.
  const { returns, negativeReturns } = rubricOptions(context);
  const anchors = returns ?? registeredAnchors(replayDetails(result).threshold, request.limitTicks);
  yield { score: gaveUp ? 0 : scaleReturn(total, anchors, negativeReturns) };
}
