import { label } from '../font.js';
import { clamp, cycle, range } from '../integer.js';
import { drawNote, PAPER } from '../kit/notes.js';
import { drawPerson, shirtOf, WALKER } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { arrowsOf, walkThen } from '../kit/steps.js';
import { THINGS } from '../kit/things.js';
import { between, type Random, shuffled } from '../random.js';
import { WHITE, YELLOW } from '../screen.js';
import { rounded } from '../shapes.js';

/** How many swaps lead to the prize, and how many traders offer a dead end. */
const MARKETS = [
  { swaps: 2, decoys: 2 },
  { swaps: 3, decoys: 2 },
  { swaps: 4, decoys: 3 },
];
const PITCH = 88;
const BADGE = rounded(280, 64, 12);
const PHRASES = [
  (takes: string, gives: string) => `I WILL GIVE YOU MY ${gives} FOR YOUR ${takes}.`,
  (takes: string, gives: string) => `BRING ME THE ${takes} AND MY ${gives} IS YOURS.`,
  (takes: string, gives: string) => `WANT MY ${gives}? IT COSTS ONE ${takes}.`,
];

interface Trader {
  person: number;
  takes: number;
  gives: number;
  phrase: number;
}

interface Market {
  traders: Trader[];
  /** The things that pass through your hands, from the first to the prize. */
  chain: number[];
  held: number;
  at: number;
}

function nameOf(thing: number): string {
  return cycle(THINGS, thing).name;
}

function deal(random: Random, level: number): Market {
  const { swaps, decoys } = cycle(MARKETS, level);
  const things = shuffled(random, range(THINGS.length));
  const chain = things.slice(0, swaps + 1);
  const offers = [
    ...range(swaps).map((step) => ({ takes: cycle(chain, step), gives: cycle(chain, step + 1) })),
    ...range(decoys).map((step) => ({ takes: cycle(chain, step), gives: cycle(things, swaps + 1 + step) })),
  ];
  const crowd = between(random, 0, 119);
  const traders = shuffled(random, offers).map((offer, index) => ({
    ...offer,
    person: crowd + index,
    phrase: between(random, 0, PHRASES.length - 1),
  }));
  return { traders, chain, held: cycle(chain, 0), at: 0 };
}

export const barter = inRounds<Market>({
  version: '1',
  title: 'Barter',
  brief:
    `Trade your way to the thing that you want, at ${MARKETS.length} markets. LEFT and RIGHT walk between the ` +
    'stalls, where you hear only the trader in front of you, and SPACE makes that swap. Hear them all first: ' +
    'offering the wrong thing, or taking one that nobody wants, fails the market. Your third failure loses.',
  tags: ['goal', 'strict', 'reading', 'memory', 'logic', 'keyboard'],
  pointer: false,
  noun: 'MARKETS',
  goal: MARKETS.length,
  lives: 3,
  prompt: 'HEAR EVERY OFFER FIRST. SPACE SWAPS.',
  deal,

  play(market, controls) {
    const { traders, chain } = market;
    for (const { x } of arrowsOf(controls)) market.at = clamp(market.at + x, 0, traders.length - 1);
    if (!controls.pressed.has('SPACE')) return undefined;
    const { takes, gives } = cycle(traders, market.at);
    if (takes !== market.held) return fail(`THIS TRADER DOES NOT WANT YOUR ${nameOf(market.held)}`);
    market.held = gives;
    if (!chain.includes(gives)) return fail(`NOBODY HERE WANTS THE ${nameOf(gives)}`);
    return gives === chain.at(-1) ? pass(`THE ${nameOf(gives)} IS YOURS!`) : undefined;
  },

  draw({ traders, chain, held, at }, canvas) {
    const stallX = (index: number) => 320 + (PITCH >> 1) * (2 * index + 1 - traders.length);
    drawRoom(canvas, 0xe9a668, 0xb08b62, 280);
    const { takes, gives, phrase } = cycle(traders, at);
    drawNote(canvas, [cycle(PHRASES, phrase)(nameOf(takes), nameOf(gives))], 12, 64, 616);
    canvas.rect(stallX(at) - 6, 106, 12, 28, PAPER);
    for (const [index, { person }] of traders.entries()) {
      const x = stallX(index);
      canvas.rect(x - 38, 160, 76, 100, 0x4a3340);
      for (let stripe = 0; stripe < 5; stripe++) {
        canvas.rect(x - 40 + 16 * stripe, 140, 16, 32, stripe % 2 ? WHITE : shirtOf(person));
      }
      drawPerson(canvas, person, x, 214);
      canvas.rect(x - 40, 252, 80, 40, 0x8a5a2e);
      canvas.rect(x - 40, 252, 80, 6, index === at ? YELLOW : 0xc08a4a);
    }
    canvas.centre(WALKER, stallX(at), 322);
    for (const [index, thing] of [held, cycle(chain, -1)].entries()) {
      const x = 170 + 300 * index;
      canvas.centre(BADGE, x, 402, 0x2b2f45);
      canvas.centre(cycle(THINGS, thing).shape, x - 96, 402);
      label(canvas, index === 0 ? 'YOU HAVE' : 'YOU WANT', x + 28, 386, 2, WHITE);
      label(canvas, nameOf(thing), x + 28, 413, 3, YELLOW);
    }
  },

  solve({ traders, chain, held, at }) {
    const next = traders.findIndex(({ takes, gives }) => takes === held && chain.includes(gives));
    return walkThen(at, next, 'SPACE');
  },
});
