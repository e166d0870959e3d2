import pLimit from 'p-limit';
import { UsageError } from '../../model/errors.js';
import { jobCount } from '../../system/threads.js';
import { commandAgent } from '../command-agent.js';
import { inProcess } from '../connections/function.js';
import { type AgentSpec, CONNECTIONS } from '../connections/table.js';
import { EpisodeLeftOpen, type RecordedEpisode } from '../episode.js';
import { type Played, playHosted } from '../play.js';
import { refuseCommandOptions } from '../players.js';
import { checkTimeouts, type RecordOptions } from '../record.js';
import {
  collect,
  type Entered,
  enterLeague,
  explained,
  type LeagueOptions,
  type RecordedInLeague,
  unplayed,
} from './attempt.js';
import { RemoteSession } from './session.js';

const DRAIN_MS = 1000;

export const playRemote = (session: RemoteSession, agent: AgentSpec) =>
  playHosted({ session, close: async () => ({ wallSeconds: null }) }, agent);

/** Plays one episode of an attempt. One whose agent never started is left as it was. @throws EpisodeLeftOpen */
export async function playInAttempt(
  { link, attempt }: Entered,
  place: number,
  play: (session: RemoteSession) => Promise<Played>,
): Promise<RecordedEpisode> {
  const id = attempt.episodes[place]?.game ?? '';
  const session = await RemoteSession.open(link, attempt, place);
  try {
    const played = session.ending ? undefined : await play(session);
    if (session.ending || !played) return await session.finish();
    if ('pause' in played) throw new EpisodeLeftOpen(id, `${played.pause.why} The league's clock runs on.`);
    return { id, outcome: 'unfinished', score: null, ticks: 0, ended: played.end.ended };
  } finally {
    session.close();
  }
}

async function chooseAgent(options: RecordOptions) {
  const { agent } = options;
  if (typeof agent === 'function') {
    refuseCommandOptions(options);
    const play = (session: RemoteSession) => playRemote(session, { via: 'function', choose: agent });
    return { timing: inProcess.timing, defaultName: 'agent', play };
  }
  if (agent.startsWith('builtin:')) {
    throw new UsageError("A built-in agent needs the game's state, which a league never gives.");
  }
  const command = commandAgent(agent.trim(), options);
  const connection = await CONNECTIONS[command.via]();
  connection.check?.();
  await command.isolate();
  const play = (session: RemoteSession, place: number) => {
    const episode = { id: `episode-${place + 1}`, seeds: [], isHeldOut: false, resumed: false };
    return command.play({ ...episode, keep: (lines) => session.noteRequests(lines) }, async (spec, drain) => {
      const timer = setInterval(drain, DRAIN_MS);
      return playRemote(session, spec).finally(() => clearInterval(timer));
    });
  };
  return { timing: connection.timing, defaultName: command.defaultName, play };
}

/**
 * Plays an attempt on a league with an agent of this machine, and ends with the run that the league sealed.
 * @throws UsageError. An attempt that has started then stays open for a resume.
 */
export async function recordInLeague(options: RecordOptions & LeagueOptions): Promise<RecordedInLeague> {
  checkTimeouts(options);
  const jobs = jobCount(options.jobs ?? 1);
  const { play, ...player } = await chooseAgent(options);
  const entered = await enterLeague(options, { ...player, origin: 'live' });
  const { link, attempt } = entered;
  const waiting = unplayed(attempt);
  const results = attempt.episodes.map(({ result }) => result);
  const failures: unknown[] = [];
  let done = results.length - waiting.length;
  let hasNeverStarted = false;

  // After a failure nothing more begins, and the episodes under way are played to their end.
  async function playOne(place: number): Promise<void> {
    if (failures.length > 0 || hasNeverStarted) return;
    try {
      options.onBegin?.(attempt.episodes[place]?.game ?? '');
      const episode = await playInAttempt(entered, place, (session) => play(session, place));
      results[place] = episode;
      hasNeverStarted ||= episode.ended.how === 'agent-never-started';
      options.onEpisode?.(episode, ++done, results.length);
    } catch (error) {
      failures.push(error);
    }
  }
  if (jobs > link.openEpisodes) options.onNotice?.(`The league allows ${link.openEpisodes} episodes at once.`);
  await pLimit(Math.min(jobs, link.openEpisodes)).map(waiting, playOne);
  if (failures.length > 0) throw await explained(entered, failures[0]);
  if (!hasNeverStarted) return collect(entered, options.out);
  const episodes = results.filter((episode) => episode !== null);
  return { out: options.out, episodes, attempt: attempt.number, hasHeldOut: attempt.hasHeldOut };
}
