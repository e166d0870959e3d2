import { actionsToward, applyAction, type Controls, type Grip } from './controls.js';
import type { Ending, Foresight, Game } from './game.js';

/** Up to here a game's own solver wins by reflex. Longer turns overshoot, so they must be tried in advance. */
export const SHORT_TURN_TICKS = 12;
const KEPT_FUTURES = 24;

interface Future<State> {
  state: State;
  controls: Controls;
  /** The grip with which it begins. */
  first?: Grip;
  ending?: Ending;
}

function after<State>(game: Game<State>, from: Future<State>, grip: Grip, ticks: number): Future<State> {
  const state = { ...from.state };
  const controls: Controls = { ...from.controls, held: new Set(from.controls.held), pressed: new Set() };
  for (const action of actionsToward(controls, grip)) applyAction(controls, action);
  let ending = game.update(state, controls);
  controls.pressed.clear();
  for (let tick = 1; tick < ticks && !ending; tick++) ending = game.update(state, controls);
  return { state, controls, first: from.first ?? grip, ending };
}

/** A beam search: the grip that begins a win, or else the future of least cost. */
export function lookAhead<State>(
  game: Game<State>,
  { grips, turns, cost }: Foresight<State>,
  now: Future<State>,
  ticks: number,
): Grip {
  let futures = [now];
  for (let turn = 0; turn < turns; turn++) {
    // One future for each cost, so that copies of one cannot crowd out the rest.
    const byCost = new Map<number, Future<State>>();
    for (const future of futures.flatMap((from) => grips.map((grip) => after(game, from, grip, ticks)))) {
      if (future.ending === 'won') return future.first ?? {};
      if (future.ending) continue;
      const price = cost(future.state);
      if (!byCost.has(price)) byCost.set(price, future);
    }
    if (byCost.size === 0) break;
    const cheapest = [...byCost].sort(([a], [b]) => a - b).slice(0, KEPT_FUTURES);
    futures = cheapest.map(([, future]) => future);
  }
  return futures[0]?.first ?? {};
}
