import { describeInputs } from '../../../grade/activity.js';
import type { Input, ReplayRequest, ReplayResult } from '../../../model/engine.js';
import { EvidenceError, UnscoredError } from '../../../model/errors.js';
import type { Files } from '../../../model/files.js';
import type { ReplayClaim } from '../../../model/generated/episode.js';
import { LIMITS } from '../../../model/limits.js';
import { type Pace, parsePace } from '../../../model/pace.js';
import type { ReplayRules } from '../../../model/rubric.js';
import { firstDifference } from '../../../replay/compare.js';
import { confirmedReplay } from '../../../replay/confirm.js';
import type { Checking } from '../../checker.js';
import { checkInputsFitPace, secondsAtPace, TICKS_PER_GAME_SECOND } from '../../pace.js';
import { EPISODE } from '../layout.js';
import { parseFrames, parseInputs } from '../logs.js';
import { checkDecisions, readDecisions } from './decisions.js';
import type { NativeChecking } from './native-checking.js';
import { scoreOf, scoreWithin } from './time-limit.js';
import { checkTiming } from './timing.js';

/** A native episode that an engine played, with its inputs read. */
export interface ReplayChecking extends NativeChecking {
  claim: ReplayClaim;
  request: ReplayRequest;
  atPace: Pace;
}

export function readInputs(files: Files, folder: string): Input[] {
  return parseInputs(files.read(`${folder}inputs.txt`, LIMITS.logBytes), `${folder}inputs.txt`);
}

export function readFrames(files: Files, folder: string, ticks: number): string[] {
  return parseFrames(files.read(`${folder}frames.txt`, LIMITS.logBytes), `${folder}frames.txt`, ticks);
}

export function requestFor({ episode, rules }: Checking, claim: ReplayClaim, inputs: Input[]): ReplayRequest {
  const options = (rules?.evidence === 'replay' && rules.options) || {};
  return {
    game: episode.game,
    seed: episode.seed,
    limitTicks: claim.limitTicks,
    options,
    inputs,
    ticks: Math.min(claim.ticks, LIMITS.ticks),
  };
}

function checkClaim({ record, episode, pace }: NativeChecking, claim: ReplayClaim): Pace {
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

function compare({ claim, episode }: ReplayChecking, recorded: string[] | null, result: ReplayResult): void {
  if (result.version !== claim.version) {
    const message = `It was played on version ${claim.version} of the game, and this engine has version ${result.version}.`;
    throw new UnscoredError('engine-version', message);
  }
  if (recorded && result.digests?.length !== result.ticks + 1) {
    throw new UnscoredError('engine-failed', 'The engine did not give a digest for each frame.');
  }
  const tick = recorded && firstDifference(recorded, result.digests ?? []);
  if (tick !== null) {
    const file = `${episode.folder}frames.txt`;
    const message = `${file} parts from the replay at tick ${tick}. \`tickproof audit\` shows that frame and the inputs around it.`;
    throw new EvidenceError('frame-differs', message, { file, tick });
  }
  const score = scoreOf(result);
  if (result.outcome !== claim.outcome || result.ticks !== claim.ticks || score !== claim.score) {
    const file = episode.folder + EPISODE;
    const message = `${file} claims "${claim.outcome}" at tick ${claim.ticks} with a score of ${claim.score}. The replay gives "${result.outcome}" at tick ${result.ticks} with ${score}.`;
    throw new EvidenceError('outcome-differs', message, { file, tick: result.ticks });
  }
}

async function checkVideo(checking: ReplayChecking): Promise<void> {
  const { record, files, episode, claim, request } = checking;
  if (!record.video) return;
  await (await import('./video-chunks.js')).checkRecording(checking);
  const { checkVideoAgainstReplay } = await import('../../../video/against-replay.js');
  const recording = { files, folder: episode.folder, table: record.video };
  await checkVideoAgainstReplay(await checking.engine(claim.engine), request, recording);
  checking.findings.checks.push('video');
}

/** Reads the inputs, plays them again, and compares every frame and the outcome. */
export async function checkReplay(
  native: NativeChecking,
  claim: ReplayClaim,
  rules: ReplayRules | null,
): Promise<void> {
  const {
    files,
    findings,
    episode: { folder },
  } = native;
  Object.assign(findings, { engine: { name: claim.engine, version: claim.version } });
  const atPace = checkClaim(native, claim);
  if (rules) checkRules(claim, rules);

  const inputs = readInputs(files, folder);
  checkInputsFitPace(inputs, atPace, claim.ticks, `${folder}inputs.txt`);
  findings.checks.push('inputs');
  const checking: ReplayChecking = { ...native, claim, atPace, request: requestFor(native, claim, inputs) };

  const recorded = claim.frameDigest && readFrames(files, folder, claim.ticks);
  const wants = claim.frameDigest ? { digests: claim.frameDigest } : {};
  await confirmedReplay(await native.engine(claim.engine), checking.request, wants, (result) =>
    compare(checking, recorded, result),
  );
  findings.checks.push(...(recorded ? ['frames', 'outcome'] : ['outcome']));

  // After the replay, which names the first tick that differs where the evidence was edited.
  const decisions = readDecisions(files, folder);
  if (decisions) checkDecisions(checking, decisions);
  checkTiming(checking, decisions);
  await checkVideo(checking);
  Object.assign(findings, {
    ticks: claim.ticks,
    outcome: claim.outcome,
    gameSeconds: Math.round((claim.ticks * 1000) / TICKS_PER_GAME_SECOND) / 1000,
  });
  Object.assign(findings, describeInputs(inputs, claim.ticks, secondsAtPace(atPace)));

  // An agent that hung from the start gets nothing, whatever the game gives an idle player.
  const hung = decisions?.every(({ reply }) => !reply);
  findings.score = hung ? 0 : await scoreWithin(rules?.limitTicks ?? claim.limitTicks, checking);
}
