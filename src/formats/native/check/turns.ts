import { EvidenceError } from '../../../model/errors.js';
import { formatPace } from '../../../model/pace.js';
import { limitUs, US_PER_SECOND } from '../clock.js';
import type { Decision } from '../decision-log.js';
import { TURNS } from '../layout.js';
import type { Turn } from '../turn-log.js';
import type { ReplayEpisode } from './context.js';
import { badClaim } from './timing.js';

function checkEachTurn({ episode, pace, claim, run }: ReplayEpisode, turns: readonly Turn[]): void {
  const file = episode.folder + TURNS;
  const { idleSeconds, totalSeconds } = run.timeouts ?? {};
  const misplaced = turns.findIndex(({ tick }, index) => tick !== index * pace.n);
  const due = Math.ceil(claim.ticks / pace.n);
  if (misplaced >= 0 || turns.length !== due) {
    const tick = (misplaced >= 0 ? misplaced : Math.min(turns.length, due)) * pace.n;
    const message = `${file} does not have one line for each turn of ${formatPace(pace)}, from tick ${tick}.`;
    throw new EvidenceError('pace-violated', message, { file, tick });
  }
  let before = 0;
  for (const { tick, us } of turns) {
    const impossible = (cause: string) =>
      new EvidenceError('timing-impossible', `${file}, at tick ${tick}: ${cause}.`, { file, tick });
    if (us < before) throw impossible('time goes backwards');
    if (us - before > limitUs(idleSeconds)) throw impossible("a turn was taken after the run's idle-timeout");
    if (us > limitUs(totalSeconds)) throw impossible("a turn was taken after the run's total-timeout");
    before = us;
  }
}

/** A game that waits ends with its last turn, and a fault comes after it. */
function checkEnd(context: ReplayEpisode, lastUs: number): void {
  const { ended, wallSeconds } = context.record;
  const { idleSeconds, totalSeconds } = context.run.timeouts ?? {};
  const endUs = Math.round((wallSeconds ?? 0) * US_PER_SECOND);
  if (ended.how === 'game-over' ? endUs !== lastUs : endUs < lastUs) {
    throw badClaim(context, `claims ${wallSeconds} s, and its last turn came at ${lastUs / US_PER_SECOND} s`);
  }
  const isEarly =
    (ended.how === 'idle-timeout' && endUs - lastUs <= limitUs(idleSeconds)) ||
    (ended.how === 'total-timeout' && endUs <= limitUs(totalSeconds));
  if (isEarly) throw badClaim(context, `ends by the run's ${ended.how}, which had not passed`);
}

/** Checks that the turns, the timeouts and the wall time tell one story. They are never response times. */
export function checkTurnLog(
  context: ReplayEpisode,
  turns: readonly Turn[],
  decisions: readonly Decision[] | null,
): void {
  const { episode, pace, record } = context;
  if (pace.mode !== 'ticks' || decisions || record.wallSeconds === null) {
    const file = episode.folder + TURNS;
    const message = `${file} belongs only to an episode in tick mode that has a wall time and no decisions.`;
    throw new EvidenceError('inconsistent', message, { file });
  }
  checkEachTurn(context, turns);
  checkEnd(context, turns.at(-1)?.us ?? 0);
}

/** The real time for which the player had played at a tick, where the game's own would make a slow player look quick. */
export function secondsByTurns({ pace, record }: ReplayEpisode, turns: readonly Turn[]): (tick: number) => number {
  return (tick) => {
    const turn = turns[Math.ceil(tick / pace.n)];
    return turn ? turn.us / US_PER_SECOND : (record.wallSeconds ?? 0);
  };
}
