import type { Canvas } from '../canvas.js';
import { clickAt, clickOf } from '../controls.js';
import { label } from '../font.js';
import { cellAt, type Grid, middleOf } from '../grid.js';
import { cycle, range } from '../integer.js';
import { drawNote } from '../kit/notes.js';
import { drawPerson, NAMES, shirtOf } from '../kit/people.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { BLACK, GREY, WHITE, YELLOW } from '../screen.js';

const CASES = 4;
const SUSPECTS = range(7);
/** Three cells high, so that a click anywhere on a figure finds its column. */
const LINE_UP: Grid = { left: 26, top: 196, columns: SUSPECTS.length, rows: 3, size: 84 };
const GROUND = 412;
const MOST_CLUES = 4;
/** The places in the line of the two people whom a witness may name. */
const YARDSTICK = 2;
const BYSTANDER = 4;
/** Each lies so far from the middle of the face. */
const TRAITS = [
  { name: 'A HAT', x: 0, y: -26, shape: painted('..kkkkkk.. ..kkkkkk.. ..kkkkkk.. ..rrrrrr.. kkkkkkkkkk', 4) },
  { name: 'GLASSES', x: 0, y: -2, shape: painted('kkkkk.kkkkk kwwwkkkwwwk kwkwk.kwkwk kkkkk.kkkkk', 3) },
  { name: 'A CANE', x: 16, y: 68, shape: painted(`.kkk. kwwwk kwkwk .kkwk ${'..kwk '.repeat(10)}`, 4) },
];

interface Suspect {
  person: number;
  /** One bit for each of `TRAITS`. */
  traits: number;
  height: number;
}

interface Case {
  suspects: Suspect[];
  thief: number;
  clues: string[];
  freed: number[];
}

/** Things that a witness might say, each with the test of whom it fits. */
function statements(suspects: readonly Suspect[]): [string, (at: number) => boolean][] {
  const has = (at: number, trait: number) => (((suspects[at]?.traits ?? 0) >> trait) & 1) === 1;
  const looks = TRAITS.flatMap(
    ({ name }, trait): ReturnType<typeof statements> => [
      [`THE THIEF HAS ${name}.`, (at) => has(at, trait)],
      [`THE THIEF DOES NOT HAVE ${name}.`, (at) => !has(at, trait)],
      [`SOMEONE NEXT TO THE THIEF HAS ${name}.`, (at) => has(at - 1, trait) || has(at + 1, trait)],
    ],
  );
  const other = cycle(suspects, YARDSTICK);
  const bystander = cycle(NAMES, cycle(suspects, BYSTANDER).person);
  return [
    ...looks,
    [`THE THIEF IS TALLER THAN ${cycle(NAMES, other.person)}.`, (at) => cycle(suspects, at).height > other.height],
    [`THE THIEF IS SHORTER THAN ${cycle(NAMES, other.person)}.`, (at) => cycle(suspects, at).height < other.height],
    [`THE THIEF IS NOT ${bystander} NOR NEXT TO ${bystander}.`, (at) => Math.abs(at - BYSTANDER) > 1],
    ['THE THIEF IS NOT AT EITHER END OF THE LINE.', (at) => at > 0 && at < suspects.length - 1],
  ];
}

function deal(random: Random, level: number): Case {
  const suspects = shuffled(random, range(NAMES.length))
    .slice(0, SUSPECTS.length)
    .map((person) => ({ person, traits: between(random, 0, 7), height: 110 + 36 * between(random, 0, 2) }));
  const thief = pick(random, SUSPECTS);
  const clues: string[] = [];
  let left = SUSPECTS;
  for (const [words, fits] of shuffled(random, statements(suspects))) {
    if (!fits(thief) || left.every(fits)) continue;
    left = left.filter(fits);
    clues.push(words);
  }
  const fair = left.length === 1 && clues.length >= (level < 2 ? 2 : 3) && clues.length <= MOST_CLUES;
  return fair ? { suspects, thief, clues, freed: [] } : deal(random, level);
}

function drawSuspect(canvas: Canvas, { person, traits, height }: Suspect, x: number): void {
  const face = GROUND - height;
  canvas.rect(x - 24, face + 38, 48, height - 72, shirtOf(person));
  for (const leg of [-20, 4]) canvas.rect(x + leg, GROUND - 34, 16, 34, 0x23202b);
  drawPerson(canvas, person, x, face);
  for (const [bit, trait] of TRAITS.entries()) {
    if ((traits >> bit) & 1) canvas.centre(trait.shape, x + trait.x, face + trait.y);
  }
}

export const sleuth = inRounds<Case>({
  version: '1',
  title: 'Sleuth',
  brief:
    `Solve ${CASES} cases. Just one person in the line fits every statement, and hats add no height. Left ` +
    'click each innocent person to clear them, until only the thief is left. Clearing the thief fails the case, ' +
    'and your second failure loses.',
  tags: ['quiz', 'strict', 'reading', 'logic', 'pointer'],
  pointer: true,
  noun: 'SOLVED',
  goal: CASES,
  lives: 2,
  prompt: 'CLICK EVERYONE WHO IS NOT THE THIEF',
  deal,

  play({ suspects, thief, freed }, controls) {
    const cell = cellAt(LINE_UP, clickOf(controls));
    if (cell === undefined) return undefined;
    const chosen = cell % LINE_UP.columns;
    const name = cycle(NAMES, cycle(suspects, thief).person);
    if (chosen === thief) return fail(`${name} WAS THE THIEF AND GOT AWAY`);
    if (!freed.includes(chosen)) freed.push(chosen);
    return freed.length === suspects.length - 1 ? pass(`${name} CONFESSES!`) : undefined;
  },

  draw({ suspects, clues, freed }, canvas) {
    drawRoom(canvas, 0x6f8796, 0x2c3444, GROUND);
    for (const height of [110, 146, 182]) canvas.rect(0, GROUND - height - 20, 640, 2, 0x9db3bf);
    drawNote(canvas, clues, 40, 48, 560);
    for (const [index, suspect] of suspects.entries()) {
      const { x } = middleOf(LINE_UP, index);
      drawSuspect(canvas, suspect, x);
      label(canvas, cycle(NAMES, suspect.person), x, 430, 2, freed.includes(index) ? GREY : YELLOW);
      if (!freed.includes(index)) continue;
      canvas.rect(x - 36, 364, 72, 26, WHITE);
      label(canvas, 'CLEAR', x, 377, 2, BLACK);
    }
  },

  solve({ thief, freed }, controls) {
    const innocent = SUSPECTS.find((index) => index !== thief && !freed.includes(index)) ?? 0;
    return clickAt(controls, middleOf(LINE_UP, LINE_UP.columns + innocent));
  },
});
