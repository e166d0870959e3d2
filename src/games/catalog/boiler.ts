import type { Key } from '../actions.js';
import { label, write } from '../font.js';
import { cycle, range } from '../integer.js';
import { drawPatience } from '../kit/bars.js';
import { drawNote, LINE_HEIGHT, MARGIN } from '../kit/notes.js';
import { drawRoom, fail, inRounds, pass } from '../kit/rounds.js';
import { painted } from '../kit/things.js';
import { between, pick, type Random, shuffled } from '../random.js';
import { BLACK, GREEN, RED, SLATE, WHITE, YELLOW } from '../screen.js';
import { disc, rounded } from '../shapes.js';

const DRILLS = [3, 4, 5];
const TICKS_PER_STEP = 540;
const NOTE_TOP = 44;
const PARTS: { name: string; key: Key; art: string }[] = [
  { name: 'FAN', key: 'F', art: 'ww...ww www.www .wwsww. ..sks.. .wwsww. www.www ww...ww' },
  { name: 'HORN', key: 'H', art: '......y .....yy r..yyyy ryyyyyy r..yyyy .....yy ......y' },
  { name: 'LEVER', key: 'L', art: '.....rr .....rr ....s.. ...s... ..ooo.. .ooooo. sssssss' },
  { name: 'PUMP', key: 'P', art: '.wwwww. ...s... ...s... ..ggg.. ..ggggs ..ggg.s .sssss.' },
  { name: 'TAP', key: 'T', art: '.rrr... ..s.... ssssss. sssssss .....ss ....... .....bb' },
];
const ICONS = PARTS.map(({ art }) => painted(art, 7));
const TANK = rounded(616, 244, 28);
const PLATE = rounded(104, 104, 12);
const RIM = disc(38);
const DIAL = disc(32);
const STEAM = painted('..www..... .wwwww.ww. wwwwwwwwww .wwwwwwww.', 6);

interface Drill {
  heat: number;
  water: number;
  lamp: boolean;
  /** The parts from left to right. */
  panel: number[];
  steps: { words: string; part: number }[];
  done: number;
  left: number;
}

function nextStep(random: Random, { heat, water, lamp, panel, steps }: Drill): Drill['steps'][number] {
  const [first = 0, second = 0] = shuffled(random, panel);
  const nameOf = (part: number) => cycle(PARTS, part).name;
  const limit = 10 * between(random, 3, 7);
  const [condition, holds] = pick<[string, boolean]>(random, [
    [`HEAT IS OVER ${limit}`, heat > limit],
    [`WATER IS UNDER ${limit}`, water < limit],
    ['HEAT IS ABOVE WATER', heat > water],
    ['THE LAMP IS ON', lamp],
    ['THE LAMP IS OFF', !lamp],
  ]);
  const place = between(random, 1, panel.length - 2);
  const side = pick(random, [-1, 1]);
  const choices = [
    { words: `IF ${condition} USE ${nameOf(first)}. ELSE ${nameOf(second)}.`, part: holds ? first : second },
    { words: `USE ${nameOf(second)} IF ${condition}. ELSE ${nameOf(first)}.`, part: holds ? second : first },
    {
      words: `USE THE PART JUST ${side < 0 ? 'LEFT' : 'RIGHT'} OF THE ${nameOf(cycle(panel, place))}.`,
      part: cycle(panel, place + side),
    },
  ];
  if (steps.length > 1) {
    const earlier = between(random, 0, steps.length - 2);
    choices.push({ words: `USE THE SAME PART AS IN STEP ${earlier + 1}.`, part: cycle(steps, earlier).part });
  }
  return pick(random, choices);
}

function deal(random: Random, level: number): Drill {
  const count = cycle(DRILLS, level);
  // The readings end in 3 and 7, so that no comparison is a tie.
  const [heat, water] = [10 * between(random, 1, 8) + 3, 10 * between(random, 1, 8) + 7];
  const panel = shuffled(random, range(PARTS.length));
  const lamp = between(random, 0, 1) === 1;
  const drill: Drill = { heat, water, lamp, panel, steps: [], done: 0, left: count * TICKS_PER_STEP };
  while (drill.steps.length < count) drill.steps.push(nextStep(random, drill));
  return drill;
}

export const boiler = inRounds<Drill>({
  version: '1',
  title: 'Boiler',
  brief:
    `Calm ${DRILLS.length} boilers by following each one's manual, step by step, reading its dials and lamp where ` +
    'a step asks. To use a part, type its first letter: F, H, L, P or T. A wrong part or running out of time bursts ' +
    'the boiler, and the second burst loses.',
  tags: ['quota', 'hostile', 'reading', 'logic', 'keyboard'],
  pointer: false,
  noun: 'CALMED',
  goal: DRILLS.length,
  lives: 2,
  prompt: 'TYPE THE FIRST LETTER OF THE PART TO USE',
  deal,

  play(drill, { pressed }) {
    for (const key of pressed) {
      const part = PARTS.findIndex((candidate) => candidate.key === key);
      if (part < 0) continue;
      const wanted = cycle(drill.steps, drill.done).part;
      if (part !== wanted) return fail(`STEP ${drill.done + 1} CALLED FOR THE ${cycle(PARTS, wanted).name}`);
      if (++drill.done === drill.steps.length) return pass('THE PRESSURE FALLS!');
    }
    return --drill.left === 0 ? fail('TOO SLOW. IT BURST.') : undefined;
  },

  draw({ heat, water, lamp, panel, steps, done, left }, canvas, verdict) {
    drawRoom(canvas, 0x33262b);
    canvas.stamp(TANK, 12, 196, 0x9c5a32);
    const lines = steps.map(({ words }, index) => `${index + 1} ${words}`);
    drawNote(canvas, lines, 22, NOTE_TOP, 596);
    for (let step = 0; step <= done && step < steps.length; step++) {
      const y = NOTE_TOP + MARGIN + step * LINE_HEIGHT;
      if (step < done) canvas.rect(32, y + 6, 576, 2, RED);
      else canvas.rect(4, y, 14, 14, YELLOW);
    }
    const readings = { HEAT: String(heat), WATER: String(water), LAMP: lamp ? 'ON' : 'OFF' };
    for (const [index, [name, reading]] of Object.entries(readings).entries()) {
      const x = 84 + 112 * index;
      const isLamp = name === 'LAMP';
      canvas.centre(RIM, x, 246, BLACK);
      canvas.centre(DIAL, x, 246, isLamp ? (lamp ? YELLOW : SLATE) : WHITE);
      label(canvas, reading, x, 246, 3, isLamp && !lamp ? WHITE : BLACK);
      label(canvas, name, x, 298, 2, WHITE);
    }
    drawPatience(canvas, 'TIME TO BURST', left, steps.length * TICKS_PER_STEP, 408, 232);
    for (const [index, part] of panel.entries()) {
      const { name, key } = cycle(PARTS, part);
      const x = 88 + 116 * index;
      canvas.centre(PLATE, x, 372, steps[done - 1]?.part === part ? 0x24513c : 0x2b2f3d);
      canvas.centre(cycle(ICONS, part), x, 358);
      label(canvas, name, x, 406, 2, WHITE);
      write(canvas, key, x - 46, 328, 2, GREEN);
    }
    if (verdict?.right === false) for (const x of [140, 370, 560]) canvas.centre(STEAM, x, 200);
  },

  solve: ({ steps, done }) => ({ flick: cycle(PARTS, cycle(steps, done).part).key }),
});
