import { liveEngine } from '../../../formats/engines.js';
import { US_PER_SECOND } from '../../../formats/native/clock.js';
import { episodeId } from '../../../model/cell.js';
import { findGame, type LiveEngine } from '../../../model/engine.js';
import { messageOf, UsageError } from '../../../model/errors.js';
import { LIMITS } from '../../../model/limits.js';
import { isReplayed } from '../../../model/rubric.js';
import { replayerOf } from '../../../replay/live.js';
import { Referee, type TimeRules } from '../../referee.js';
import type { Host, OpenEpisode } from '../host.js';
import { type EngineSpec, Match } from './match.js';
import { catchUp, type Past, readInputs, readPast, restore } from './past.js';

/** Plays an episode's past again and levels its logs, which leaves the match ready to go on. */
export async function takeUpMatch(
  spec: EngineSpec,
  { writer, resumed }: OpenEpisode,
  rules: TimeRules,
  own?: LiveEngine,
) {
  const past = readPast(writer, rules.timing);
  const match = new Match(await liveEngine(spec.engine, own), spec);
  restore(match, past, rules);
  catchUp(writer, match.takeLines());
  if (resumed) writer.interrupted({ tick: match.tick });
  return { match, past };
}

/** Runs a deterministic game in this process. Its evidence is its inputs and the digest of each frame. */
export const engineHost: Host<EngineSpec, Past> = {
  async plan({ game, seed }, rules, own) {
    if (!isReplayed(rules) || seed === null) return undefined;
    const { engine, version, limitTicks } = rules;
    const live = await liveEngine(engine, own);
    const info = findGame(live, game, version);
    if (info?.version !== version) {
      const has = info ? `version ${info.version}` : 'no such game';
      const message = `The rubric asks for version ${version} of ${game}, and the ${engine} engine has ${has}.`;
      throw new UsageError(message, { code: 'not-found' });
    }
    if (limitTicks > LIMITS.ticks) {
      throw new UsageError(`${game} allows more than ${LIMITS.ticks} ticks.`, { code: 'too-large' });
    }
    try {
      live.start(game, seed, limitTicks, version);
    } catch (error) {
      throw new UsageError(`Cannot play ${episodeId({ game, seed })}: ${messageOf(error)}`, { cause: error });
    }
    const frameDigest = rules.frameDigest ?? live.frameDigest;
    return { host: 'engine', engine, game, seed, version, limitTicks, frameDigest };
  },

  takeUp: async (spec, episode, rules, own) => (await takeUpMatch(spec, episode, rules, own)).past,

  async open(job, emit, own) {
    const match = new Match(await liveEngine(job.spec.engine, own), job.spec);
    restore(match, job.past, job);
    match.takeLines();
    const session = new Referee(match, job, emit, job.past);
    async function close() {
      session.stop();
      return { replay: match.claim(), wallSeconds: session.wallUs / US_PER_SECOND };
    }
    return { session, close };
  },

  // It is made from the replay once the game is over, so that it costs the agent no time.
  async addVideo({ engine, game, version, seed, limitTicks }, writer, { replay }, own) {
    if (!replay) return undefined;
    writer.checkpoint();
    const { writeReplayVideo } = await import('../../../video/write/frames.js');
    const request = { game, version, seed, limitTicks, options: {}, inputs: readInputs(writer), ticks: replay.ticks };
    const { table, pieces } = await writeReplayVideo(
      replayerOf(await liveEngine(engine, own)),
      request,
      writer.scratch,
    );
    for (const { file, path } of pieces) await writer.adopt(file, path);
    return table;
  },
};
