import { describeInputs } from '../../../grade/activity.js';
import { digestOf } from '../../../model/digest.js';
import { DEFAULT_TICKS_PER_SECOND, type ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Findings } from '../../../model/findings.js';
import { LIMITS } from '../../../model/limits.js';
import { isReplayed } from '../../../model/rubric.js';
import { confirmedReplay } from '../../../replay/confirm.js';
import { describeMp4 } from '../../../video/mp4.js';
import { type Checklist, passed } from '../../checklist.js';
import type { EpisodeContext } from '../../format.js';
import { checkInputsFitPace, gameSecondsAt, secondsAtPace } from '../../pace.js';
import { rulesFor, scoreUnderLimit } from '../../rules.js';
import { digestOfTexts } from '../../text-digest.js';
import { type InputLog, type Result, readInputLog, readResult, requestFor } from '../episode.js';
import { CONFIG, ENGINE, ERROR, INPUTS, LIMIT_TICKS, RECORDING, RESULT } from '../layout.js';
import type { MinigamesExpected } from '../read.js';
import { checkActions } from './actions.js';
import { checkOnTime, checkSeconds } from './timing.js';

/** @throws EvidenceError unless the recording is a whole MP4 with a frame of the game's size for each tick. */
export function checkRecordingShape(bytes: Buffer, ticks: number, file: string): void {
  const video = describeMp4(bytes);
  if (!video) throw new EvidenceError('video-damaged', `${file} is not a whole MP4. It may be cut short.`, { file });
  const { frames, width, height } = video;
  if (frames === ticks + 1 && width === 640 && height === 480) return;
  const message = `${file} has ${frames} frames of ${width} by ${height}, and this game's recording has ${ticks + 1} of 640 by 480.`;
  throw new EvidenceError('video-differs', message, { file });
}

/** What the adapter gives for a module that was not installed as a package. */
const UNKNOWN_VERSION = 'unknown';

/** A game with its result and its inputs read. */
interface Game extends EpisodeContext<MinigamesExpected> {
  result: Result;
  log: InputLog;
}

/** Over what a bundle carries unchanged, so that a review of the folder holds for its bundle. */
async function identify({ files, episode: { folder, expected } }: EpisodeContext<MinigamesExpected>): Promise<string> {
  const recording = files.sizes.has(folder + RECORDING) ? await files.digest(folder + RECORDING) : null;
  return digestOf(JSON.stringify([expected.run, digestOfTexts(files, [folder + RESULT, folder + INPUTS]), recording]));
}

function* contradictions({ files, episode, result, log }: Game): Generator<string> {
  const { expected } = episode;
  const { outcome, ticks, stopped } = result;
  if (result.game !== episode.game) yield "is of another game than its folder's";
  if (result.seed !== episode.seed)
    yield `has the seed ${result.seed.slice(0, 30)}, and the command in ${CONFIG} gives ${episode.seed}`;
  if (outcome !== log.outcome || ticks !== log.ticks)
    yield `says "${outcome}" at tick ${ticks}, and ${INPUTS} says "${log.outcome}" at tick ${log.ticks}`;
  if ((outcome === 'unfinished') !== (stopped !== null))
    yield `says "${outcome}", and that "stopped" is ${JSON.stringify(stopped)}`;
  if (outcome === 'unfinished' && expected.pace.mode === 'clock')
    yield 'says "unfinished", which no game on a clock is';
  if (outcome === 'unfinished' && ticks % expected.pace.n !== 0)
    yield `says "unfinished" at tick ${ticks}, in the middle of a turn of ${expected.pace.n} ticks`;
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

function checkInputs({ episode: { folder, expected }, log }: Game): void {
  checkInputsFitPace(log.inputs, expected.pace, log.ticks, folder + INPUTS);
  checkActions(log.inputs, expected.pace, folder + INPUTS);
}

async function* checkOutcome(game: Game): Checklist {
  const { result } = game;
  const { folder, expected } = game.episode;
  let engine: Findings['engine'];
  function compare({ version, outcome, ticks }: ReplayResult): void {
    if (version !== expected.version && version !== UNKNOWN_VERSION) {
      const message = `It was played on version ${expected.version} of minigames, and the module is version ${version}.`;
      throw new UnscoredError('engine-version', message);
    }
    engine = { name: ENGINE, version };
    if (outcome === result.outcome && ticks === result.ticks) return;
    const file = folder + RESULT;
    const message = `${file} claims "${result.outcome}" at tick ${result.ticks}. The replay gives "${outcome}" at tick ${ticks}.`;
    throw new EvidenceError('outcome-differs', message, { file, tick: ticks });
  }
  rulesFor(game, ENGINE, expected.version);
  try {
    await confirmedReplay(await game.engine(ENGINE), requestFor(game, game.log), {}, compare);
  } finally {
    // A rejection names the version that judged it too.
    yield { engine };
  }
  yield passed('outcome');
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

/** The module's own limit is fixed. Under a rubric's other one, only a game that ran out of time too soon is in doubt. */
function rescore({ outcome, ticks }: Result, limitTicks: number): number | null {
  if (outcome === 'lost' && ticks === LIMIT_TICKS && limitTicks > LIMIT_TICKS) return null;
  return Number(outcome === 'won' && ticks <= limitTicks);
}

export async function* checklist(context: EpisodeContext<MinigamesExpected>): Checklist {
  const { files } = context;
  const { folder, expected } = context.episode;
  const rules = isReplayed(context.rules) ? context.rules : null;
  const file = folder + RECORDING;
  const hasRecording = files.sizes.has(file);
  yield { evidence: await identify(context) };

  const result = readResult(files, folder + RESULT);
  const game: Game = { ...context, result, log: readInputLog(context) };
  yield passed('result', checkResult(game));
  yield passed('inputs', checkInputs(game));
  yield passed('timing', checkSeconds(result, expected, folder + RESULT));
  if (hasRecording)
    yield passed('recording', checkRecordingShape(files.read(file, LIMITS.logBytes), result.ticks, file));
  yield* checkOutcome(game);
  // Drawing and decoding every frame takes seconds a game, and no score rests on the video, so a rubric has to ask.
  if (hasRecording && rules?.options?.compareRecording === true) yield passed('video', await checkVideo(game));

  // These two come last, so that neither can hide a rejection.
  checkOnTime(result, expected, folder + RESULT);
  if (expected.record && !hasRecording) {
    const message = `The run was recorded, and there is no ${file}.`;
    throw new UnscoredError('evidence-missing', message, { file, hint: 'Put it back.' });
  }

  const { outcome, ticks, seconds, stopped } = result;
  yield { ticks, outcome, origin: 'imported', ended: { how: stopped ?? 'game-over' } };
  yield { gameSeconds: gameSecondsAt(ticks, DEFAULT_TICKS_PER_SECOND), wallSeconds: seconds };
  yield describeInputs(game.log.inputs, ticks, secondsAtPace(expected.pace, DEFAULT_TICKS_PER_SECOND));
  const limits = { played: LIMIT_TICKS, asked: rules?.limitTicks };
  yield {
    score: await scoreUnderLimit(limits, Number(outcome === 'won'), (limitTicks) => rescore(result, limitTicks)),
  };
}
