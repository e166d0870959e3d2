import type { Canvas } from '../canvas.js';
import { clickAt, clickOf, type Point } from '../controls.js';
import { label } from '../font.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle } from '../integer.js';
import { drawPatience } from '../kit/bars.js';
import { drawNote, PAPER, PEN } from '../kit/notes.js';
import { drawPerson } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { drawBoard, fillCell, stampCell } from '../kit/steps.js';
import { THINGS } from '../kit/things.js';
import { between, shuffled } from '../random.js';
import { BLACK, GREEN, WHITE } from '../screen.js';
import { disc, rounded } from '../shapes.js';

const CUSTOMERS = 5;
const PATIENCE_TICKS = 1800;
const COINS = [1, 2, 5, 10, 20];
/** A compartment for each coin, and then the button. */
const DRAWER: Grid = { left: 56, top: 350, columns: COINS.length + 1, rows: 1, size: 88 };
const TRAY: Grid = { left: 40, top: 270, columns: 10, rows: 1, size: 56 };
const RIM = disc(26);
const FACE = disc(22);
const BUTTON = rounded(80, 64, 12);
const TAG = rounded(52, 32, 6);

interface Sale {
  customer: number;
  goods: { thing: number; price: number }[];
  paid: number;
  /** The coins counted out so far. */
  tray: number[];
  patience: number;
}

function changeDue({ goods, paid }: Sale): number {
  return goods.reduce((rest, { price }) => rest - price, paid);
}

function counted({ tray }: Sale): number {
  return tray.reduce((sum, coin) => sum + coin, 0);
}

function drawCoin(canvas: Canvas, value: number, { x, y }: Point): void {
  canvas.centre(RIM, x, y, 0x5a4020);
  canvas.centre(FACE, x, y, value < 5 ? 0xe39a62 : value < 20 ? 0xd5dae3 : 0xf5cf4a);
  label(canvas, String(value), x, y, 3, PEN);
}

export const till = inRounds<Sale>({
  version: '1',
  title: 'Till',
  brief:
    `Give ${CUSTOMERS} customers their exact change: what they pay, less the prices of their goods. Left click ` +
    'coins in the drawer to put them on the tray, click one on the tray to take it back, and click GIVE when it is ' +
    'right. Wrong change or a customer who tires of waiting is a failure, and the third loses.',
  tags: ['quota', 'hostile', 'counting', 'pointer'],
  pointer: true,
  noun: 'SERVED',
  goal: CUSTOMERS,
  lives: 3,
  prompt: 'CLICK COINS TO MAKE THE CHANGE - THEN GIVE',

  deal(random, level) {
    const things = shuffled(random, [...THINGS.keys()]).slice(0, 1 + ((level + 1) >> 1));
    const goods = things.map((thing) => ({ thing, price: between(random, 3, 16) }));
    return { customer: between(random, 0, 119), goods, paid: level < 2 ? 40 : 50, tray: [], patience: PATIENCE_TICKS };
  },

  play(sale, controls) {
    const click = clickOf(controls);
    const taken = cellAt(TRAY, click);
    if (taken !== undefined) sale.tray.splice(taken, 1);
    const compartment = cellAt(DRAWER, click);
    if (compartment === COINS.length) {
      const [given, due] = [counted(sale), changeDue(sale)];
      return given === due ? pass('THANK YOU!') : fail(`YOU GAVE ${given} AND OWED ${due}`);
    }
    if (compartment !== undefined && sale.tray.length < TRAY.columns) sale.tray.push(cycle(COINS, compartment));
    return --sale.patience === 0 ? fail('THE CUSTOMER WALKED OUT') : undefined;
  },

  draw({ customer, goods, paid, tray, patience }, canvas) {
    drawRoom(canvas, 0x27585c, 0xa9713f, 210);
    for (let stripe = 0; stripe < 16; stripe++) canvas.rect(stripe * 40, 32, 40, 24, stripe % 2 ? WHITE : 0xd9534f);
    drawPerson(canvas, customer, 110, 172);
    drawNote(canvas, [`I PAY WITH ${paid}`], 24, 92, 184);
    drawPatience(canvas, 'PATIENCE', patience, PATIENCE_TICKS, 428, 70);
    for (const [index, { thing, price }] of goods.entries()) {
      const x = 260 + 96 * index;
      canvas.centre(cycle(THINGS, thing).shape, x, 187);
      canvas.centre(TAG, x, 234, PAPER);
      label(canvas, String(price), x, 234, 3, PEN);
    }
    drawBoard(canvas, TRAY, 6, 0xe0c9a0);
    drawBoard(canvas, TRAY, 2, 0x7a2f3a);
    for (const [index, coin] of tray.entries()) drawCoin(canvas, coin, middleOf(TRAY, index));
    drawBoard(canvas, DRAWER, 4, 0x4a4f5e);
    for (const [index, coin] of COINS.entries()) {
      fillCell(canvas, DRAWER, index, 0x242733, 4);
      drawCoin(canvas, coin, middleOf(DRAWER, index));
    }
    const { x, y } = middleOf(DRAWER, COINS.length);
    stampCell(canvas, DRAWER, COINS.length, BUTTON, GREEN);
    label(canvas, 'GIVE', x, y, 2, BLACK);
  },

  solve(sale, controls) {
    const short = changeDue(sale) - counted(sale);
    if (short < 0 || (short > 0 && sale.tray.length === TRAY.columns)) {
      return clickAt(controls, middleOf(TRAY, sale.tray.indexOf(Math.min(...sale.tray))));
    }
    const compartment = short === 0 ? COINS.length : COINS.findLastIndex((coin) => coin <= short);
    return clickAt(controls, middleOf(DRAWER, compartment));
  },
});
