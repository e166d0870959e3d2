import { join } from 'node:path';
import { EPISODE } from '../formats/native/layout.js';
import type { EpisodeEnd, EpisodeWriter } from '../formats/native/write/episode-writer.js';
import { episodeId } from '../model/cell.js';
import type { Outcome } from '../model/engine.js';
import { type Ending, type ReplayClaim, validate } from '../model/generated/episode.js';
import { rulesOf } from '../model/rubric.js';
import { replayerOf } from '../replay/live.js';
import { readUserJson } from '../system/user-file.js';
import { NEVER_ANSWERED } from './agent/agent.js';
import { liveEngine } from './fixtures.js';
import { type Journal, openJournal, readLogs } from './journal.js';
import type { Fixture } from './match.js';
import type { OpenRun } from './open-run.js';
import { loggedInputs } from './past.js';

/** What the recorder saw. Only `verify` gives a score that counts. */
export interface RecordedEpisode {
  /** The episode's id, under its alias if the game is held out. */
  id: string;
  outcome: Outcome;
  /** Null if the agent never started. A resume then tries the cell again. */
  score: number | null;
  ticks: number;
  ended: Ending;
}

/** An episode in the making. */
export interface Sitting {
  episode: EpisodeWriter;
  journal: Journal;
  /** Whether it goes on after an interruption. */
  resumed: boolean;
}

export type End = EpisodeEnd & { replay: ReplayClaim };

const heldOut = ({ rubric }: OpenRun, { game }: Fixture) => rulesOf(rubric, game)?.heldOut;

export function shownId(run: OpenRun, fixture: Fixture): string {
  return episodeId({ game: heldOut(run, fixture)?.alias ?? fixture.game, seed: fixture.seed });
}

export const isHeldOut = (run: OpenRun, fixture: Fixture) => heldOut(run, fixture) !== undefined;

function summaryOf(run: OpenRun, fixture: Fixture, { ended, replay }: EpisodeEnd): RecordedEpisode {
  const { outcome = 'unfinished', score = 0, ticks = 0 } = replay ?? {};
  const cause = isHeldOut(run, fixture) ? undefined : ended.cause;
  const failed = outcome === 'unfinished' || ended.cause === NEVER_ANSWERED;
  return {
    id: shownId(run, fixture),
    outcome,
    score: ended.how === 'agent-never-started' ? null : failed ? 0 : score,
    ticks,
    ended: { how: ended.how, ...(cause && { cause }) },
  };
}

/** The episode that settles a cell, or null while the cell is still to be played. */
export function settled(run: OpenRun, fixture: Fixture): RecordedEpisode | null {
  if (run.writer.state(fixture) !== 'finished') return null;
  const record = readUserJson(join(run.writer.folder, episodeId(fixture), EPISODE), validate);
  return record.ended.how === 'agent-never-started' ? null : summaryOf(run, fixture, record);
}

/** The video is made from the replay once the game is over, so that it costs the agent no time. */
async function film(run: OpenRun, fixture: Fixture, episode: EpisodeWriter, { ticks }: ReplayClaim) {
  if (!run.writer.manifest.recording?.video) return undefined;
  episode.checkpoint();
  const { writeReplayVideo } = await import('../video/write/replay-video.js');
  const { game, seed, limitTicks } = fixture;
  const inputs = loggedInputs(readLogs(episode), episode.id);
  const engine = replayerOf(await liveEngine(fixture.engine, run.engine));
  const request = { game, seed, limitTicks, options: {}, inputs, ticks };
  const { table, pieces } = await writeReplayVideo(engine, request, episode.scratch);
  for (const { file, path } of pieces) await episode.adopt(file, path);
  return table;
}

/** Takes up a cell that is not settled, lets `play` fill its logs, and seals it. */
export async function recordEpisode(
  run: OpenRun,
  fixture: Fixture,
  play: (sitting: Sitting) => Promise<End>,
): Promise<RecordedEpisode> {
  const { writer } = run;
  const state = writer.state(fixture);
  const take = {
    empty: () => writer.begin(fixture),
    open: () => writer.resume(fixture),
    finished: () => writer.supersede(fixture, 'The agent never started, and saw nothing of the game.'),
  };
  const episode = await take[state]();
  try {
    const resumed = state === 'open';
    const end = await play({ episode, journal: openJournal(episode), resumed });
    const started = end.ended.how !== 'agent-never-started';
    // What was played before an interruption stays open, and is never set aside as an attempt.
    if (started || !resumed)
      await episode.finish({ ...end, video: started ? await film(run, fixture, episode, end.replay) : undefined });
    return summaryOf(run, fixture, end);
  } finally {
    episode.release();
  }
}
