// The half of a trial that carries the agent's inputs and pictures.

import { DESKTOP_PACE } from '../../../model/desktop.js';
import type { Frame } from '../../../model/engine.js';
import type { Ending } from '../../../model/generated/episode.js';
import { type PackedError, unpackError } from '../../../system/packed-error.js';
import type { Lines } from '../../journal.js';
import { Referee } from '../../referee.js';
import type { HostedEpisode, HostJob } from '../host.js';
import { openChannel } from './channel.js';
import { openControls } from './controls.js';
import { connectAsReferee } from './desktop.js';
import { briefingOf, DesktopGame } from './game.js';
import { openPictures, type Pictures } from './pictures.js';
import type { DesktopSpec } from './spec.js';
import type { TrialPast } from './trial.js';

/** As often as the screen is recorded. */
const WATCH_MS = 1000 / 30;

function unlessFailed<T>(message: T | PackedError): T {
  if (message instanceof Object && 'packedError' in message) throw unpackError(message);
  return message;
}

/** The referee's game is over when its last tick has come. */
const asTrialEnding = (ending: Ending): Ending => (ending.how === 'game-over' ? { ...ending, how: 'budget' } : ending);

function endedSession(spec: DesktopSpec, ending: Ending): HostedEpisode['session'] {
  const nothing = () => {};
  const calls = { start: nothing, act: nothing, fail: nothing, leave: nothing, watch: () => nothing };
  const waits = { ended: Promise.resolve(ending), observe: async () => null, advance: async () => {} };
  return { briefing: briefingOf(spec), ending, ...calls, ...waits };
}

function watchPictures(referee: Referee, game: DesktopGame, pictures: Pictures) {
  return (listener: (frame: Frame, tick: number) => void) => {
    let [shown, isWanted, isBusy] = [0, true, false];
    async function follow(): Promise<void> {
      if (!referee.running) return stop();
      if (isBusy) return;
      isBusy = true;
      if (pictures.isStale) await pictures.refresh().catch(() => {});
      if (isWanted && pictures.count > shown) listener(pictures.frame, game.tick);
      [shown, isBusy] = [pictures.count, false];
    }
    const timer = setInterval(follow, WATCH_MS);
    function stop(): void {
      isWanted = false;
      clearInterval(timer);
    }
    void follow();
    return stop;
  };
}

export async function openSession(
  job: HostJob<DesktopSpec, TrialPast>,
  emit: (lines: Lines) => void,
): Promise<HostedEpisode> {
  const { spec, past } = job;
  if ('ending' in past) return { session: endedSession(spec, past.ending), close: async () => past.evidence };
  // A player whose responses are timed never watches, and asks for few pictures.
  const mayWatch = job.timing === 'episode';
  // On one connection, an input would wait behind a picture.
  const connections = await Promise.all([connectAsReferee(past.env), connectAsReferee(past.env, mayWatch)]);
  const [controls, pictures] = await Promise.all([openControls(connections[0]), openPictures(connections[1])]);
  const game = new DesktopGame(spec, past, { controls, pictures }, emit);
  const rules = { pace: DESKTOP_PACE, timing: job.timing, timeouts: { idleSeconds: job.timeouts.idleSeconds } };
  const referee = new Referee(game, rules, emit, { decisions: past.decisions });
  const channel = openChannel(past.channel);
  const [started, stopped] = [channel.hear('started'), channel.hear('stopped')];
  const interrupted = channel.hear('interrupted').then((message) => {
    referee.stop();
    return unlessFailed(message);
  });
  const ended = Promise.race([referee.ended.then(asTrialEnding), interrupted]);
  ended.catch(() => {});

  return {
    session: {
      briefing: referee.briefing,
      ending: referee.ending && asTrialEnding(referee.ending),
      ended,
      async start() {
        channel.send('start', true);
        unlessFailed(await started);
        referee.start();
      },
      async observe() {
        // A display that has gone is reported by the other half.
        await pictures.refresh().catch(() => {});
        return referee.observe();
      },
      act: (actions) => referee.act(actions),
      advance: () => referee.advance(),
      watch: watchPictures(referee, game, pictures),
      fail: (fault) => referee.fail(fault),
      // No more can be earned once the agent has gone, so the rest of the budget is not waited out.
      leave: (why) => referee.fail(why),
    },
    async close() {
      referee.stop();
      await Promise.all([controls.releaseAll(), pictures.close()]);
      for (const { stream } of connections) stream.destroy();
      channel.send('stop', true);
      return unlessFailed(await stopped.finally(channel.close));
    },
  };
}
