import canonicalize from 'canonicalize';
import { describeInputs } from '../../../grade/activity.js';
import { digestOf } from '../../../model/digest.js';
import type { ReplayRequest } from '../../../model/engine.js';
import { EvidenceError, messageOf, UnscoredError } from '../../../model/errors.js';
import type { Playback } from '../../../model/findings.js';
import { type GymnasiumOptions, validate as validOptions } from '../../../model/generated/gymnasium-options.js';
import { validate as validResult } from '../../../model/generated/gymnasium-result.js';
import { conform, parseJson } from '../../../model/json.js';
import { LIMITS } from '../../../model/limits.js';
import { confirmedReplay } from '../../../replay/confirm.js';
import type { Checker, Checking } from '../../checker.js';
import { digestOfTexts, rulesFor } from '../../outside-checks.js';
import { parseSteps, readSetup } from '../episode.js';
import { RESULT, SETUP, STEPS } from '../layout.js';
import type { GymnasiumExpected } from '../read.js';
import { compareSteps, detailsOf, type Recorded } from './compare.js';
import { registeredAnchors, scoreOf } from './score.js';

const ENGINE = 'gymnasium';

/** FrozenLake's map, by name or row by row, and the kind of observation in Atari. */
const WORD_KWARGS = ['map_name', 'desc', 'obs_type'];

function readRecorded({ files, episode: { folder } }: Checking): Recorded {
  const steps = parseSteps(files.read(folder + STEPS, LIMITS.logBytes), folder + STEPS);
  return { folder, setup: readSetup(files, folder + SETUP), steps };
}

function optionsOf({ rules, episode }: Checking): GymnasiumOptions {
  const where = `The options of ${episode.game} in the rubric`;
  try {
    const options = conform((rules?.evidence === 'replay' && rules.options) || {}, validOptions, where);
    if (!options.returns || options.returns.low < options.returns.high) return options;
    throw new Error(`${where}: returns.low must be below returns.high.`);
  } catch (error) {
    throw new UnscoredError('rules-differ', messageOf(error));
  }
}

/** Keyword arguments can name files, programs and modules, so only the rubric's reach the environment. */
function requestFor(checking: Checking, { setup, steps }: Recorded): ReplayRequest {
  return {
    game: setup.env,
    seed: setup.seed,
    limitTicks: setup.maxEpisodeSteps ?? LIMITS.ticks,
    options: { ...optionsOf(checking) },
    inputs: steps.map(({ action }, tick) => ({ tick, action: JSON.stringify(action) })),
    ticks: steps.length,
  };
}

function checkRules(checking: Checking, { setup }: Recorded, { limitTicks }: ReplayRequest): void {
  const rules = rulesFor(checking, ENGINE, setup.version);
  if (rules && rules.limitTicks !== limitTicks) {
    const message = `It was played with a limit of ${limitTicks} steps, and the rubric's is ${rules.limitTicks}.`;
    throw new UnscoredError('rules-differ', message);
  }
  const [played, allowed] = [setup.kwargs, optionsOf(checking).kwargs ?? {}].map((each) => canonicalize(each) ?? '');
  if (played === allowed) return;
  const message =
    `It was played with the keyword arguments ${played?.slice(0, 300)}, and ${rules ? `the rubric has ${allowed?.slice(0, 300)}` : 'only a rubric may set any'}. ` +
    'If they are the task that you mean, use `tickproof rubric derive`. It leaves out any that could name a file or a module: read those, add them to options.kwargs and freeze the rubric.';
  throw new UnscoredError('rules-differ', message, { file: checking.episode.folder + SETUP });
}

/** Gives the return. */
function checkResult({ files }: Checking, { folder, steps }: Recorded): number {
  const file = folder + RESULT;
  const claim = parseJson(files.read(file, LIMITS.lineBytes), validResult, file);
  const total = steps.reduce((sum, { reward }) => sum + reward, 0);
  // Another recorder may add in another order.
  const isClose = Math.abs(claim.return - total) <= 1e-9 * Math.max(1, Math.abs(claim.return));
  if (claim.steps === steps.length && isClose) return total;
  const message = `${file} claims a return of ${claim.return} in ${claim.steps} steps, and ${STEPS} has ${total} in ${steps.length}.`;
  throw new EvidenceError('inconsistent', message, { file });
}

async function check(checking: Checking): Promise<void> {
  const { files, episode, findings } = checking;
  const texts = digestOfTexts(
    files,
    [SETUP, STEPS, RESULT].map((name) => episode.folder + name),
  );
  findings.evidence = digestOf(JSON.stringify([(episode.expected as GymnasiumExpected).run, texts]));
  const recorded = readRecorded(checking);
  findings.engine = { name: ENGINE, version: recorded.setup.version };
  const request = requestFor(checking, recorded);
  checkRules(checking, recorded, request);
  findings.checks.push('inputs');

  const result = await confirmedReplay(await checking.engine(ENGINE), request, {}, (each) =>
    compareSteps(recorded, each),
  ).catch((error: unknown) => {
    // The replay goes first, since it names the step. Where it cannot judge, a false result is still false.
    if (error instanceof UnscoredError) checkResult(checking, recorded);
    throw error;
  });
  findings.checks.push('observations', 'rewards');
  const total = checkResult(checking, recorded);
  findings.checks.push('outcome');

  const { outcome, ticks } = result;
  const gaveUp = outcome === 'unfinished';
  const ended = { how: gaveUp ? 'agent-exited' : 'game-over' };
  Object.assign(findings, { ticks, outcome, rawScore: total, origin: 'imported', ended });
  // Steps have no times, so the activity has a count and no rates.
  Object.assign(
    findings,
    describeInputs(request.inputs, ticks, () => 0),
  );
  // Where each step costs, giving up early would otherwise be the best play.
  const anchors = optionsOf(checking).returns ?? registeredAnchors(detailsOf(result).threshold, request.limitTicks);
  findings.score = gaveUp ? 0 : scoreOf(total, anchors);
}

/** Whether a keyword argument can name no file and no module. Any other is for the operator to read and copy. */
function namesNothing(name: string, value: unknown): boolean {
  if (typeof value === 'string') return WORD_KWARGS.includes(name) && /^\w+$/.test(value);
  if (Array.isArray(value)) return value.every((each) => namesNothing(name, each));
  return value === null || typeof value !== 'object';
}

async function playback(checking: Checking): Promise<Playback> {
  const recorded = readRecorded(checking);
  const request = requestFor(checking, recorded);
  const plain = Object.entries(recorded.setup.kwargs).filter(([name, value]) => namesNothing(name, value));
  return {
    engine: ENGINE,
    request,
    ticksPerSecond: null,
    decisions: request.inputs.map(({ tick, action }) => ({ tick, reply: action, milliseconds: null })),
    ...(plain.length > 0 && { playedOptions: { kwargs: Object.fromEntries(plain) } }),
  };
}

export const gymnasiumChecker: Checker = { check, playback };
