import { label } from '../font.js';
import { clamp, cycle, range } from '../integer.js';
import { drawPatience } from '../kit/bars.js';
import { drawNote, PEN } from '../kit/notes.js';
import { drawPerson } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { arrowsOf, walkThen } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { RED, WHITE } from '../screen.js';
import { rounded } from '../shapes.js';

const ORDERS = [3, 4, 4, 5];
const PATIENCE_TICKS = 2100;
const PITCH = 116;
const PLATE_Y = 420;
const LAYER = 15;
const FILLINGS = Object.entries({
  CHEESE: 'yyyyyyyyyyyyyy yyoyyyyyoyyyyy ..yyy.....yy..',
  EGG: '.....oooo..... .wwwwoooowwww. wwwwwwwwwwwwww',
  HAM: '.pppppppppppp. ppwpppwpppwppp .pppppppppppp.',
  LETTUCE: '.gg..gg..gg.g. gggdgggdgggdgg g..gg..gg..gg.',
  TOMATO: '.rrrrr..rrrrr. rryryrrrryryrr .rrrrr..rrrrr.',
}).map(([name, art]) => ({ name, shape: painted(art, 5) }));
const BUN = painted('nnnnnnnnnnnnnn oooooooooooooo .oooooooooooo.', 5);
const LID = painted('...oooooooo... .oowooowoowoo. oooooooooooooo', 5);
const PLATE = rounded(104, 12, 6);
const HOPPER = rounded(104, 68, 10);

interface Order {
  customer: number;
  /** The fillings, from the bottom. */
  layers: number[];
  words: string[];
  stack: number[];
  /** The hopper that the plate is under. */
  at: number;
  begun: boolean;
  patience: number;
}

/** The ways to ask for two layers, of which `lower` goes on first. */
function phrasings(lower: string, upper: string): string[] {
  if (lower === upper) return [`TWO LAYERS OF ${lower}`];
  return [`${lower} AND THEN ${upper}`, `${upper} ON TOP OF ${lower}`, `${upper} WITH ${lower} UNDER IT`];
}

function deal(random: Random, level: number): Order {
  const count = cycle(ORDERS, level);
  const layers = shuffled(random, range(FILLINGS.length)).slice(0, count);
  if (between(random, 0, 2) === 0) layers[1] = cycle(layers, 0);
  const names = layers.map((layer) => cycle(FILLINGS, layer).name);
  const words = range((count + 1) >> 1).map((line) => {
    const [lower = '', upper] = names.slice(2 * line);
    const opening = line === 0 ? 'FIRST' : 2 * line + 2 < count ? 'NEXT' : 'LAST';
    return `${opening}: ${upper ? pick(random, phrasings(lower, upper)) : lower}.`;
  });
  return { customer: between(random, 0, 119), layers, words, stack: [], at: 2, begun: false, patience: PATIENCE_TICKS };
}

function hopperX(hopper: number): number {
  return 320 + (hopper - 2) * PITCH;
}

export const diner = inRounds<Order>({
  version: '1',
  title: 'Diner',
  brief:
    `Build ${ORDERS.length} sandwiches from the bottom up, as each customer asks. LEFT and RIGHT move the plate, ` +
    'and SPACE drops the filling above it. Read the order well, because it vanishes at the first of those keys. A ' +
    'wrong layer or a customer who tires of waiting is a failure, and the third loses.',
  tags: ['quota', 'hostile', 'reading', 'memory', 'keyboard'],
  pointer: false,
  noun: 'SERVED',
  goal: ORDERS.length,
  lives: 3,
  prompt: 'LEARN THE ORDER BEFORE YOU MOVE. SPACE DROPS.',
  deal,

  play(order, controls) {
    const { layers, stack } = order;
    for (const { x } of arrowsOf(controls)) {
      order.at = clamp(order.at + x, 0, FILLINGS.length - 1);
      order.begun ||= x !== 0;
    }
    if (controls.pressed.has('SPACE')) {
      const wanted = cycle(layers, stack.length);
      order.begun = true;
      stack.push(order.at);
      if (order.at !== wanted) return fail(`THAT LAYER SHOULD BE ${cycle(FILLINGS, wanted).name}`);
      if (stack.length === layers.length) return pass('DELICIOUS!');
    }
    return --order.patience === 0 ? fail('THE CUSTOMER LEFT HUNGRY') : undefined;
  },

  draw({ customer, words, stack, at, begun, patience }, canvas, verdict) {
    drawRoom(canvas, 0x2a8a8a, 0x2b3445, 196);
    drawPerson(canvas, customer, 68, 150);
    drawNote(canvas, begun && !verdict ? ['I HOPE YOU GOT ALL THAT.'] : words, 124, 44, 500);
    drawPatience(canvas, 'PATIENCE', patience, PATIENCE_TICKS, 436, 146);
    canvas.rect(0, 188, 640, 10, RED);
    for (const [index, { name, shape }] of FILLINGS.entries()) {
      const x = hopperX(index);
      canvas.rect(x - 16, 272, 32, 16, 0x8f9bb8);
      canvas.centre(HOPPER, x, 242, index === at ? WHITE : 0xb9c2d4);
      canvas.rect(x - 44, 216, 88, 28, 0x2b3445);
      canvas.centre(shape, x, 230);
      label(canvas, name, x, 260, 2, PEN);
    }
    for (let tile = 0; tile < 32; tile++) canvas.rect(tile * 20, 428, 20, 20, tile % 2 ? WHITE : RED);
    const shapes = [BUN, ...stack.map((layer) => cycle(FILLINGS, layer).shape), ...(verdict?.right ? [LID] : [])];
    canvas.centre(PLATE, hopperX(at), PLATE_Y, WHITE);
    for (const [index, shape] of shapes.entries()) canvas.centre(shape, hopperX(at), PLATE_Y - 13 - index * LAYER);
  },

  solve: ({ layers, stack, at }) => walkThen(at, cycle(layers, stack.length), 'SPACE'),
});
