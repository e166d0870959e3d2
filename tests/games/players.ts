import { formatAction, KEYS } from '../../src/games/actions.js';
import { between, pick } from '../../src/games/random.js';
import { randomFrom } from '../../src/games/seeding.js';
import type { Session } from '../../src/model/engine.js';
import { arcade } from '../../src/replay/arcade.js';
import { loadRubric } from '../../src/rubric/find.js';

export const GAMES = Object.keys(arcade.games);
/** The twelve of the `arcade` rubric. */
export const FIRST_GAMES = Object.keys(loadRubric('arcade').rubric.games);
export const LATER_GAMES = GAMES.filter((name) => !FIRST_GAMES.includes(name));
export const LIMIT = 10_800;

/** Gives the actions to apply before the next update. */
export type Player = (session: Session) => string[];

export const idle: Player = () => [];

export function solver(ticksPerTurn: number): Player {
  return (session) => (session.tick % ticksPerTurn === 0 ? (session.solve?.(ticksPerTurn) ?? []) : []);
}

/** The solver with a person's delay: it sees a tick, its actions land 200 ms later, and only then does it look again. */
export function lateSolver(): Player {
  const delay = 12;
  let owed: string[] = [];
  return (session) => {
    const phase = session.tick % (delay + 1);
    if (phase === 0) owed = session.solve?.(delay + 1) ?? [];
    return phase === delay ? owed : [];
  };
}

/** Every third tick it clicks somewhere and changes a key, as often a steering key as any other. */
export function masher(name: string): Player {
  const random = randomFrom(name);
  return ({ tick }) => {
    if (tick % 3 !== 0) return [];
    const at = { x: between(random, 0, 639), y: between(random, 0, 479) };
    const button = pick(random, ['left', 'left', 'right'] as const);
    const key = pick(random, between(random, 0, 1) ? KEYS : (['UP', 'DOWN', 'LEFT', 'RIGHT', 'SPACE'] as const));
    return [
      formatAction({ verb: pick(random, ['press', 'release'] as const), button, ...at }),
      formatAction({ verb: pick(random, ['down', 'up'] as const), key }),
    ];
  };
}

/** Plays to the end, calling `watch` at every frame. */
export function playOut(session: Session, player: Player, watch: (session: Session) => void = () => {}): Session {
  watch(session);
  while (session.outcome === 'unfinished') {
    for (const action of player(session)) session.act(action);
    session.step();
    watch(session);
  }
  return session;
}
