// What `record` and `play` take and say alike.
import { groupBy } from '../model/collections.js';
import { UsageError } from '../model/errors.js';
import type { RecordedEpisode } from '../record/episode.js';
import type { OnTrial } from '../record/hosts/host.js';
import type { RecordedInLeague } from '../record/league/attempt.js';
import type { Recorded } from '../record/record.js';
import { list, number, text, toggle } from './flags.js';
import { EXIT, exitWith, notice, STOP_SIGNALS, say } from './output.js';

export const RUN_FLAGS = {
  clock: number('Run the game at this many ticks a second, never waiting (1 to 60)'),
  ticks: number('Wait for the player, then move this many ticks (1 to 60)'),
  rubric: text("A built-in rubric's name or a frozen rubric's file (default: arcade)"),
  games: list('Play only these games'),
  tags: list('Play only the games that have one of these tags'),
  seeds: list("Play these seeds, in place of the rubric's"),
  trials: list('Play only these trials of each desktop game, by their number from 1'),
  video: toggle('Add a video of each episode (needs ffmpeg)'),
  resume: toggle('Go on with an interrupted run'),
  league: text("Play an attempt on the league at this URL. --rubric then names one of the league's"),
} as const;

export function readPace({ clock, ticks }: { clock?: number; ticks?: number }): string | undefined {
  if (clock !== undefined && ticks !== undefined) throw new UsageError('Give --clock or --ticks, not both.');
  return clock !== undefined ? `clock:${clock}` : ticks !== undefined ? `ticks:${ticks}` : undefined;
}

export function describeEpisode({
  id,
  outcome,
  score,
  ticks,
  seconds,
  ended: { how, cause },
}: RecordedEpisode): string {
  if (seconds !== undefined) return `${id}: played for ${Math.round(seconds)} s.${cause ? ` ${cause}` : ''}`;
  const what = how === 'game-over' ? outcome : how.replaceAll('-', ' ');
  const when = score === null ? '' : ` at tick ${ticks}`;
  const points = outcome === 'finished' ? `, with a score of ${Number(score?.toFixed(3))}` : '';
  return `${id}: ${what}${when}${points}.${cause ? ` ${cause}` : ''}`;
}

function tally(episodes: RecordedEpisode[]): string {
  const kindOf = ({ outcome, score, seconds }: RecordedEpisode) => {
    if (seconds !== undefined) return 'played';
    return score === null ? 'not started' : outcome === 'unfinished' ? 'failed' : outcome;
  };
  return [...groupBy(episodes, kindOf)].map(([kind, { length }]) => `${length} ${kind}`).join(', ');
}

/** Says how a league judged an attempt, and sets the exit code as `verify` would. */
function sayVerdict({ out, attempt, sheet, page, hasHeldOut }: RecordedInLeague): void {
  if (!sheet) {
    notice(`Attempt ${attempt} is still open. Once the agent can start, --resume goes on with it.`);
    return void exitWith(EXIT.noScore);
  }
  const { score, outOf, standing, provisionalBecause } = sheet;
  const scored = score === null ? 'has no score' : `scored ${score} of ${outOf}`;
  say([`Attempt ${attempt} ${scored}, and is ${standing}.`, ...provisionalBecause].join(' '));
  notice(`Its page is ${page}`);
  if (hasHeldOut) notice(`The rubric has held-out games, so ${out} has only the public sheet.`);
  if (score === null) exitWith(EXIT.noScore);
}

export function sayRecorded(recorded: Recorded | RecordedInLeague): void {
  const { out, episodes } = recorded;
  say(`Recorded ${out}: ${tally(episodes)}.`);
  if ('attempt' in recorded) sayVerdict(recorded);
  else if (episodes.every(({ score, seconds }) => (score ?? seconds) !== undefined)) {
    notice('`tickproof verify` gives it a score sheet.');
  } else {
    notice('Once the agent and its games can start, --resume plays the cells that it missed.');
    exitWith(EXIT.noScore);
  }
}

export async function sayHowToResume(): Promise<void> {
  const { onExit } = await import('signal-exit');
  onExit((_, signal) => {
    if (signal) notice('Stopped. The same command with --resume goes on from here.');
  });
}

/** While trials are being played, a signal ends the program only once they have saved. A second one ends it at once. */
export function saveTrialsOnSignal(): OnTrial {
  const playing = new Set<() => void>();
  let heard: NodeJS.Signals | undefined;
  function listen(how: 'on' | 'off'): void {
    for (const signal of STOP_SIGNALS) process[how](signal, hear);
  }
  function hear(signal: NodeJS.Signals): void {
    heard = signal;
    listen('off');
    for (const interrupt of playing) interrupt();
    notice('Letting the game save. Ctrl-C again stops at once.');
  }
  return (interrupt) => {
    if (heard) interrupt();
    else if (playing.size === 0) listen('on');
    playing.add(interrupt);
    return () => {
      playing.delete(interrupt);
      if (playing.size > 0) return;
      listen('off');
      if (heard) process.kill(process.pid, heard);
    };
  };
}
