import { describeInputs } from '../../../grade/activity.js';
import { digestOf } from '../../../model/digest.js';
import type { ReplayRequest, ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Playback } from '../../../model/findings.js';
import { LIMITS } from '../../../model/limits.js';
import { type Pace, parsePace } from '../../../model/pace.js';
import { confirmedReplay } from '../../../replay/confirm.js';
import type { Checker, Checking } from '../../checker.js';
import { limitsDiffer } from '../../native/check/time-limit.js';
import { digestOfTexts, rulesFor } from '../../outside-checks.js';
import { checkInputsFitPace, secondsAtPace, TICKS_PER_GAME_SECOND } from '../../pace.js';
import { type InputLog, parseInputLog, type Result, readResult } from '../episode.js';
import { CONFIG, ERROR, INPUTS, LIMIT_TICKS, RECORDING, RESULT } from '../layout.js';
import type { MinigamesExpected } from '../read.js';
import { checkActions } from './actions.js';
import { checkRecordingShape } from './recording.js';
import { checkOnTime, checkSeconds } from './timing.js';

const ENGINE = 'minigames';

/** What the adapter gives for a module that was not installed as a package. */
const UNKNOWN_VERSION = 'unknown';

/** A game with its result and its inputs read. */
interface Game extends Checking {
  expected: MinigamesExpected;
  atPace: Pace;
  result: Result;
  log: InputLog;
}

function readLog({ files, episode: { folder } }: Checking): InputLog {
  return parseInputLog(files.read(folder + INPUTS, LIMITS.logBytes), folder + INPUTS);
}

function requestFor({ episode: { game, seed } }: Checking, { inputs, ticks }: InputLog): ReplayRequest {
  return { game, seed, limitTicks: LIMIT_TICKS, options: {}, inputs, ticks: Math.min(ticks, LIMIT_TICKS) };
}

/** Over what a bundle carries unchanged, so that a review of the folder holds for its bundle. */
async function identify({ files, episode: { folder } }: Checking, { run }: MinigamesExpected): Promise<string> {
  const recording = files.sizes.has(folder + RECORDING) ? await files.digest(folder + RECORDING) : null;
  return digestOf(JSON.stringify([run, digestOfTexts(files, [folder + RESULT, folder + INPUTS]), recording]));
}

function* contradictions({ files, episode, expected, atPace, result, log }: Game): Generator<string> {
  const { outcome, ticks, stopped } = result;
  if (result.game !== episode.game) yield "is of another game than its folder's";
  if (result.seed !== episode.seed)
    yield `has the seed ${result.seed.slice(0, 30)}, and the command in ${CONFIG} gives ${episode.seed}`;
  if (outcome !== log.outcome || ticks !== log.ticks)
    yield `says "${outcome}" at tick ${ticks}, and ${INPUTS} says "${log.outcome}" at tick ${log.ticks}`;
  if ((outcome === 'unfinished') !== (stopped !== null))
    yield `says "${outcome}", and that "stopped" is ${JSON.stringify(stopped)}`;
  if (outcome === 'unfinished' && atPace.mode === 'clock') yield 'says "unfinished", which no game on a clock is';
  if (outcome === 'unfinished' && ticks % atPace.n !== 0)
    yield `says "unfinished" at tick ${ticks}, in the middle of a turn of ${atPace.n} ticks`;
  if (stopped !== null && stopped !== 'agent-exited' && expected.timeouts[stopped] === null)
    yield `was stopped by "${stopped}", which ${CONFIG} does not set`;
  if (files.sizes.has(episode.folder + ERROR) && !expected.resumed)
    yield `stands beside ${ERROR}, which the runner writes only for a game with no result`;
  if (files.sizes.has(episode.folder + RECORDING) && !expected.record)
    yield `stands beside ${RECORDING}, and ${CONFIG} says that nothing was recorded`;
}

function checkResult(game: Game): void {
  const file = game.episode.folder + RESULT;
  const [cause] = contradictions(game);
  if (cause) throw new EvidenceError('inconsistent', `${file} ${cause}.`, { file });
}

function checkInputs({ episode, atPace, log }: Game): void {
  checkInputsFitPace(log.inputs, atPace, log.ticks, episode.folder + INPUTS);
  checkActions(log.inputs, atPace, episode.folder + INPUTS);
}

function checkTiming({ episode, expected, atPace, result }: Game): void {
  checkSeconds(result, atPace, expected, episode.folder + RESULT);
}

function compare({ episode, expected, result, findings }: Game, replayed: ReplayResult): void {
  const { version, outcome, ticks } = replayed;
  if (version !== expected.version && version !== UNKNOWN_VERSION) {
    const message = `It was played on version ${expected.version} of minigames, and the module is version ${version}.`;
    throw new UnscoredError('engine-version', message);
  }
  findings.engine = { name: ENGINE, version };
  if (outcome === result.outcome && ticks === result.ticks) return;
  const file = episode.folder + RESULT;
  const message = `${file} claims "${result.outcome}" at tick ${result.ticks}. The replay gives "${outcome}" at tick ${ticks}.`;
  throw new EvidenceError('outcome-differs', message, { file, tick: ticks });
}

async function checkOutcome(game: Game): Promise<void> {
  rulesFor(game, ENGINE, game.expected.version);
  await confirmedReplay(await game.engine(ENGINE), requestFor(game, game.log), {}, (each) => compare(game, each));
}

function checkRecording({ files, episode, result }: Game): void {
  const file = episode.folder + RECORDING;
  checkRecordingShape(files.read(file, LIMITS.logBytes), result.ticks, file);
}

async function checkVideo(game: Game): Promise<void> {
  const { checkFileAgainstReplay } = await import('../../../video/against-replay.js');
  await checkFileAgainstReplay(
    await game.engine(ENGINE),
    requestFor(game, game.log),
    game.files,
    game.episode.folder + RECORDING,
  );
}

/** These come last, so that neither can hide a rejection. */
function checkJudgeable({ files, episode, expected, atPace, result }: Game): void {
  checkOnTime(result, atPace, expected, episode.folder + RESULT);
  const file = episode.folder + RECORDING;
  if (expected.record && !files.sizes.has(file))
    throw new UnscoredError('evidence-missing', `The run was recorded, and there is no ${file}. Put it back.`, {
      file,
    });
}

/** The module's own limit is fixed. Under a rubric's other one, only a game that ran out of time too soon is in doubt. */
function scoreUnder(limitTicks: number, { outcome, ticks }: Result): number {
  if (outcome === 'lost' && ticks === LIMIT_TICKS && limitTicks > LIMIT_TICKS)
    throw limitsDiffer(LIMIT_TICKS, limitTicks);
  return Number(outcome === 'won' && ticks <= limitTicks);
}

const hasRecording = ({ files, episode }: Checking) => files.sizes.has(episode.folder + RECORDING);

/** Drawing and decoding every frame takes seconds a game, and no score rests on the video, so a rubric has to ask. */
const comparesVideo = (game: Game) =>
  hasRecording(game) && game.rules?.evidence === 'replay' && game.rules.options?.compareRecording === true;

const CHECKS: [name: string, check: (game: Game) => void | Promise<void>, applies?: (game: Game) => boolean][] = [
  ['result', checkResult],
  ['inputs', checkInputs],
  ['timing', checkTiming],
  ['recording', checkRecording, hasRecording],
  ['outcome', checkOutcome],
  ['video', checkVideo, comparesVideo],
];

async function check(checking: Checking): Promise<void> {
  const { files, episode, rules, findings } = checking;
  const expected = episode.expected as MinigamesExpected;
  findings.evidence = await identify(checking, expected);
  const [result, atPace] = [readResult(files, episode.folder + RESULT), parsePace(checking.pace ?? '')];
  const game: Game = { ...checking, expected, atPace, result, log: readLog(checking) };
  for (const [name, each, applies] of CHECKS) {
    if (applies?.(game) === false) continue;
    await each(game);
    findings.checks.push(name);
  }
  checkJudgeable(game);

  const { outcome, ticks, seconds, stopped } = result;
  Object.assign(findings, { ticks, outcome, origin: 'imported', ended: { how: stopped ?? 'game-over' } });
  findings.gameSeconds = Math.round((ticks * 1000) / TICKS_PER_GAME_SECOND) / 1000;
  findings.wallSeconds = seconds;
  Object.assign(findings, describeInputs(game.log.inputs, ticks, secondsAtPace(atPace)));
  findings.score = scoreUnder(rules?.evidence === 'replay' ? rules.limitTicks : LIMIT_TICKS, result);
}

async function playback(checking: Checking): Promise<Playback> {
  return {
    engine: ENGINE,
    request: requestFor(checking, readLog(checking)),
    ticksPerSecond: TICKS_PER_GAME_SECOND,
    decisions: [],
    ...(hasRecording(checking) && { recording: checking.episode.folder + RECORDING }),
  };
}

export const minigamesChecker: Checker = { check, playback };
