import type { Canvas } from '../canvas.js';
import type { Controls, Grip } from '../controls.js';
import { label } from '../font.js';
import type { Game } from '../game.js';
import type { Random } from '../random.js';
import { BLACK, GREEN, GREY, HEIGHT, ORANGE, TOP, WIDTH } from '../screen.js';
import { sprite } from '../shapes.js';

/** A round is drawn above this line. Below it stands the prompt, or the verdict. */
export const FOOT = 448;

const VERDICT_TICKS = 90;
/** The solver looks at a new round for a while, and rests between presses, so that a viewer can follow it. */
const LOOK_TICKS = 60;
const REST_TICKS = 12;
const TICK = sprite('......## .....##. ##..##.. .####... ..##....', 3);
const CROSS = sprite('##...## .##.##. ..###.. .##.##. ##...##', 3);

export interface Verdict {
  right: boolean;
  says: string;
}

/** One round of a game, and how many of them win or lose it. */
export interface Rules<Round> extends Pick<Game<Round>, 'version' | 'title' | 'brief' | 'tags' | 'pointer' | 'solve'> {
  /** What the top bar calls a round. */
  noun: string;
  goal: number;
  /** How many failed rounds lose. It is left out where a round cannot fail. */
  lives?: number;
  prompt: string;
  /** `level` is the number of rounds won so far. */
  deal(random: Random, level: number): Round;
  play(round: Round, controls: Controls): Verdict | undefined;
  draw(round: Round, canvas: Canvas, verdict: Verdict | null): void;
}

export interface Match<Round> {
  random: Random;
  round: Round;
  won: number;
  failed: number;
  verdict: Verdict | null;
  /** Ticks for which the verdict stays up. */
  pause: number;
  /** Ticks until the solver's next press. */
  rest: number;
}

export function pass(says: string): Verdict {
  return { right: true, says };
}

export function fail(says: string): Verdict {
  return { right: false, says };
}

/** Fills a round's field with a wall, and a floor from `horizon` down. */
export function drawRoom(canvas: Canvas, wall: number, floor = wall, horizon = FOOT): void {
  canvas.rect(0, TOP, WIDTH, horizon - TOP, wall);
  canvas.rect(0, horizon, WIDTH, FOOT - horizon, floor);
}

function drawFoot(canvas: Canvas, prompt: string, verdict: Verdict | null): void {
  const middle = (FOOT + HEIGHT) >> 1;
  const colour = verdict?.right ? GREEN : ORANGE;
  canvas.rect(0, FOOT, WIDTH, HEIGHT - FOOT, verdict ? colour : BLACK);
  label(canvas, verdict?.says ?? prompt, WIDTH >> 1, middle, 2, verdict ? BLACK : GREY);
  if (verdict) canvas.centre(verdict.right ? TICK : CROSS, 22, middle, BLACK);
}

/** A game of several rounds. A failed round is replaced by a new one of the same level. */
export function inRounds<Round>(rules: Rules<Round>): Game<Match<Round>> {
  const { version, title, brief, tags, pointer, noun, goal, lives } = rules;
  return {
    version,
    title,
    brief,
    tags,
    pointer,

    start: (random) => ({
      random,
      round: rules.deal(random, 0),
      won: 0,
      failed: 0,
      verdict: null,
      pause: 0,
      rest: LOOK_TICKS,
    }),

    update(match, controls) {
      if (!match.verdict) {
        match.rest = controls.pressed.size > 0 ? REST_TICKS : Math.max(match.rest - 1, 0);
        match.verdict = rules.play(match.round, controls) ?? null;
        if (!match.verdict) return undefined;
        match.pause = VERDICT_TICKS;
        if (match.verdict.right) match.won++;
        else match.failed++;
        // A win is not kept waiting, or the time limit could take it away.
        return match.won === goal ? 'won' : undefined;
      }
      if (--match.pause > 0) return undefined;
      if (match.failed === lives) return 'lost';
      match.round = rules.deal(match.random, match.won);
      match.verdict = null;
      match.rest = LOOK_TICKS;
      return undefined;
    },

    draw({ round, verdict }, canvas) {
      rules.draw(round, canvas, verdict);
      drawFoot(canvas, rules.prompt, verdict);
    },

    status: ({ won, failed }) => `${noun} ${won}/${goal}${lives ? `   FAILED ${failed}/${lives}` : ''}`,

    solve({ round, verdict, rest }, controls, ticks): Grip {
      const resting = rest > 0 && ticks < REST_TICKS && controls.held.size === 0;
      return verdict || resting ? {} : rules.solve(round, controls, ticks);
    },
  };
}
