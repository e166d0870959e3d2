import { ARROWS, beside, type Grid, neighbours } from '../grid.js';
import { cycle, range } from '../integer.js';
import { WALKER } from '../kit/people.js';
import { drawRoom, inRounds, pass } from '../kit/rounds.js';
import { distances, firstStep } from '../kit/routes.js';
import { fillCell, isDark, stampCell, stepGrip, wayBetween } from '../kit/steps.js';
import { painted } from '../kit/things.js';
import { pick, type Random, shuffled } from '../random.js';
import { GREEN, YELLOW } from '../screen.js';
import { sprite } from '../shapes.js';

const GRID: Grid = { left: 68, top: 44, columns: 9, rows: 7, size: 56 };
const CELLS = range(GRID.columns * GRID.rows);
const INSIDE = CELLS.filter((cell) => neighbours(GRID, cell).length === ARROWS.length);
const CRATES = [2, 2, 3];
const PILLARS = 6;
const PULLS_PER_CRATE = 4;
const WALL = sprite('aaaaaam bbbbbbm bbbbbbm mmmmmmm aaamaaa bbbmbbb mmmmmmm', 8, {
  a: 0xa8574a,
  b: 0x8c4238,
  m: 0x4f2a2a,
});
const CRATE = painted('nnnnnnnn nn####nn n#n##n#n n##nn##n n##nn##n n#n##n#n nn####nn nnnnnnnn', 6);
const STOWED = painted('nnnnnnnn n######n n#####wn n####w#n nw##w##n n#ww###n n######n nnnnnnnn', 6);
const MARK = sprite('##...## #.....# ...#... ..###.. ...#... #.....# ##...##', 6);

/** A crate leaves the cell `from`, whose number changes `by` so much. */
interface Push {
  from: number;
  by: number;
}

interface Store {
  floor: number[];
  marks: number[];
  crates: number[];
  at: number;
  /** One way to stow the crates. */
  plan: Push[];
  pushes: Push[];
}

function isFree({ floor, crates }: Store, cell: number): boolean {
  return floor.includes(cell) && !crates.includes(cell);
}

function pull(store: Store, { from, by }: Push): void {
  store.crates[store.crates.indexOf(from + by)] = from;
  store.at = from - by;
}

/** The crates are pulled off their marks, so they can be pushed back. */
function deal(random: Random, level: number): Store {
  const floor = shuffled(random, INSIDE).slice(PILLARS);
  const marks = floor.slice(0, cycle(CRATES, level));
  const store: Store = { floor, marks, crates: [...marks], at: cycle(floor, -1), plan: [], pushes: [] };
  for (let turn = 0; turn < PULLS_PER_CRATE * marks.length; turn++) {
    const steps = distances(GRID, [store.at], (cell) => isFree(store, cell));
    const pulls = store.crates
      .flatMap((crate) => neighbours(GRID, crate).map((from) => ({ from, by: crate - from })))
      .filter(({ from, by }) => steps[from] !== -1 && isFree(store, from - by))
      .filter(({ from }) => !store.plan.some((push) => push.from + push.by === from));
    if (pulls.length === 0) break;
    const push = pick(random, pulls);
    pull(store, push);
    store.plan.unshift(push);
  }
  const trivial = store.plan.length < 3 * marks.length || store.crates.some((crate) => marks.includes(crate));
  return trivial ? deal(random, level) : store;
}

function walk(store: Store, to: number): void {
  const by = to - store.at;
  const crate = store.crates.indexOf(to);
  if (crate >= 0 && isFree(store, to + by)) {
    store.crates[crate] = to + by;
    store.pushes.push({ from: to, by });
  }
  if (isFree(store, to)) store.at = to;
}

export const porter = inRounds<Store>({
  version: '1',
  title: 'Porter',
  brief:
    `Push every crate onto a yellow floor mark, in each of ${CRATES.length} storerooms. Each press of an arrow key ` +
    'takes one step, and pushes one crate if there is room behind it. You cannot pull, but BACKSPACE undoes the ' +
    'last push. Only the time limit loses.',
  tags: ['goal', 'forgiving', 'grid', 'logic', 'keyboard'],
  pointer: false,
  noun: 'ROOMS',
  goal: CRATES.length,
  prompt: 'ARROWS PUSH. BACKSPACE UNDOES A PUSH.',
  deal,

  play(store, { pressed }) {
    for (const key of pressed) {
      const undone = key === 'BACKSPACE' && store.pushes.pop();
      if (undone) pull(store, undone);
      const arrow = ARROWS.find((way) => way.key === key);
      if (arrow) walk(store, beside(GRID, store.at, arrow) ?? store.at);
      if (store.crates.every((crate) => store.marks.includes(crate))) return pass('ALL STOWED!');
    }
    return undefined;
  },

  draw({ floor, marks, crates, at }, canvas) {
    drawRoom(canvas, 0x2a1f24);
    for (const cell of CELLS) {
      if (floor.includes(cell)) fillCell(canvas, GRID, cell, isDark(GRID, cell) ? 0x59636e : 0x616c78);
      else stampCell(canvas, GRID, cell, WALL);
    }
    for (const mark of marks) stampCell(canvas, GRID, mark, MARK, YELLOW);
    for (const crate of crates) {
      if (marks.includes(crate)) stampCell(canvas, GRID, crate, STOWED, GREEN);
      else stampCell(canvas, GRID, crate, CRATE, 0xdba55e);
    }
    stampCell(canvas, GRID, at, WALKER);
  },

  solve(store) {
    const { plan, pushes, at } = store;
    const strayed = pushes.some(({ from, by }, index) => from !== plan[index]?.from || by !== plan[index].by);
    if (strayed) return { flick: 'BACKSPACE' };
    const { from, by } = cycle(plan, pushes.length);
    if (at === from - by) return stepGrip(wayBetween(GRID, at, from));
    const isOpen = (cell: number) => isFree(store, cell);
    return stepGrip(firstStep(GRID, at, isOpen, (cell) => cell === from - by));
  },
});
