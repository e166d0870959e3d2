import { describeInputs, medianByTime } from '../../../grade/activity.js';
import type { ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { ReplayClaim } from '../../../model/generated/episode.js';
import type { VideoTable } from '../../../model/generated/video-table.js';
import { AUDIT_POINTERS } from '../../../model/hints.js';
import { LIMITS } from '../../../model/limits.js';
import { type Pace, parsePace } from '../../../model/pace.js';
import type { ReplayRules } from '../../../model/rubric.js';
import { confirmedReplay, firstDifference } from '../../../replay/confirm.js';
import { type Checklist, passed } from '../../checklist.js';
import { checkInputsFitPace, gameSecondsAt, secondsAtPace } from '../../pace.js';
import { scoreUnderLimit } from '../../rules.js';
import { readDecisions, readFrames, readRequest, readTurns } from '../episode.js';
import { EPISODE, FRAMES, INPUTS } from '../layout.js';
import type { ReplayEpisode, SealedEpisode } from './context.js';
import { checkDecisions } from './decisions.js';
import { checkTiming } from './timing.js';
import { checkTurnLog, secondsByTurns } from './turns.js';

const replayScore = ({ score, outcome }: ReplayResult) => score ?? Number(outcome === 'won');

function checkClaim({ record, episode, run: { pace } }: SealedEpisode, claim: ReplayClaim): Pace {
  const file = episode.folder + EPISODE;
  const contradiction = (cause: string) => new EvidenceError('inconsistent', `${file} ${cause}.`, { file });
  const { how } = record.ended;
  if (claim.limitTicks > LIMITS.ticks)
    throw new EvidenceError('too-large', `${file} allows more than ${LIMITS.ticks} ticks.`, { file });
  if (claim.ticks > claim.limitTicks) throw contradiction('claims more ticks than its own time limit');
  if ((how === 'game-over') === (claim.outcome === 'unfinished') || how === 'budget' || how === 'finished') {
    throw contradiction(`says both that the game was ${claim.outcome} and that it ended by "${how}"`);
  }
  if (pace === null) throw contradiction('is of a game that an engine played, in a run that has no pace');
  return parsePace(pace);
}

function checkRules(claim: ReplayClaim, rules: ReplayRules): void {
  if (claim.engine !== rules.engine || claim.version !== rules.version) {
    const message = `It was played on version ${claim.version} of ${claim.engine}, and the rubric asks for version ${rules.version} of ${rules.engine}.`;
    throw new UnscoredError('engine-version', message);
  }
  if (rules.frameDigest !== undefined && claim.frameDigest !== rules.frameDigest) {
    throw new UnscoredError(
      'rules-differ',
      `The rubric asks for ${rules.frameDigest} frame digests, and the episode has none.`,
    );
  }
}

function compare({ claim, episode }: ReplayEpisode, recorded: string[] | null, result: ReplayResult): void {
  if (result.version !== claim.version) {
    const message = `It was played on version ${claim.version} of the game, and this engine has version ${result.version}.`;
    throw new UnscoredError('engine-version', message);
  }
  if (recorded && result.digests?.length !== result.ticks + 1) {
    throw new UnscoredError('engine-failed', 'The engine did not give a digest for each frame.');
  }
  const tick = recorded && firstDifference(recorded, result.digests ?? []);
  if (tick !== null) {
    const file = episode.folder + FRAMES;
    const message = `${file} parts from the replay at tick ${tick}.`;
    const hint = AUDIT_POINTERS.divergence;
    throw new EvidenceError('frame-differs', message, { file, tick, hint });
  }
  const score = replayScore(result);
  if (result.outcome !== claim.outcome || result.ticks !== claim.ticks || score !== claim.score) {
    const file = episode.folder + EPISODE;
    const message = `${file} claims "${claim.outcome}" at tick ${claim.ticks} with a score of ${claim.score}. The replay gives "${result.outcome}" at tick ${result.ticks} with ${score}.`;
    throw new EvidenceError('outcome-differs', message, { file, tick: result.ticks });
  }
}

async function checkVideo({ files, episode, claim, request, engine }: ReplayEpisode, table: VideoTable): Promise<void> {
  const { checkVideoAgainstReplay } = await import('../../../video/against-replay.js');
  await checkVideoAgainstReplay(await engine(claim.engine), request, { files, folder: episode.folder, table });
}

/** In some games lasting to the limit wins, so only a second replay tells the score under another. */
async function rescore({ claim, request, engine }: ReplayEpisode, limitTicks: number): Promise<number | null> {
  const ticks = Math.min(claim.ticks, limitTicks);
  const inputs = request.inputs.filter(({ tick }) => tick < ticks);
  try {
    const result = await (await engine(claim.engine)).replay({ ...request, limitTicks, ticks, inputs }, {});
    return result.outcome === 'unfinished' ? null : replayScore(result);
  } catch (error) {
    // These inputs were made for another limit, so a refusal is no fault of theirs.
    if (error instanceof EvidenceError) return null;
    throw error;
  }
}

/** Reads the inputs, plays them again, and compares every frame and the outcome. */
export async function* checkReplay(sealed: SealedEpisode, claim: ReplayClaim, rules: ReplayRules | null): Checklist {
  const { files, record } = sealed;
  const { folder } = sealed.episode;
  const { ticks, outcome, frameDigest } = claim;
  yield { engine: { name: claim.engine, version: claim.version } };
  const pace = checkClaim(sealed, claim);
  if (rules) checkRules(claim, rules);

  const request = readRequest(sealed, claim);
  const context: ReplayEpisode = { ...sealed, claim, pace, request };
  yield passed('inputs', checkInputsFitPace(request.inputs, pace, ticks, folder + INPUTS));

  const recorded = frameDigest && readFrames(files, folder, ticks);
  const wants = frameDigest && recorded ? { digests: frameDigest, expected: recorded } : {};
  const engine = await sealed.engine(claim.engine);
  await confirmedReplay(engine, request, wants, (each) => compare(context, recorded, each));
  yield { checks: recorded ? ['frames', 'outcome'] : ['outcome'] };

  // After the replay, which names the first tick that differs where the evidence was edited.
  const decisions = readDecisions(files, folder);
  if (decisions) yield* checkDecisions(context, decisions);
  yield checkTiming(context, decisions);
  const turns = readTurns(files, folder);
  if (turns) yield passed('timing', checkTurnLog(context, turns, decisions));
  if (record.video) yield passed('chunks', await (await import('./video-chunks.js')).checkRecording(context));
  if (record.video) yield passed('video', await checkVideo(context, record.video));
  yield { ticks, outcome, gameSeconds: gameSecondsAt(ticks, engine.ticksPerSecond) };
  const moves = request.inputs.filter(({ action }) => action !== engine.idleAction);
  const secondsAt = turns ? secondsByTurns(context, turns) : secondsAtPace(pace, engine.ticksPerSecond);
  const isUnprompted = !decisions && record.origin !== 'imported';
  yield describeInputs(moves, ticks, secondsAt, isUnprompted ? medianByTime : undefined);

  // An agent that hung from the start gets nothing, whatever the game gives an idle player.
  if (outcome === 'unfinished' || decisions?.every(({ reply }) => !reply)) return yield { score: 0 };
  const limits = { played: claim.limitTicks, asked: rules?.limitTicks };
  yield { score: await scoreUnderLimit(limits, claim.score, (limitTicks) => rescore(context, limitTicks)) };
}
