import { describe, expect, onTestFinished, test } from 'vitest';
import { openInspector } from '../../../src/screens/inspect.js';
import { numberIn } from '../../../src/screens/read/number.js';
import { tryScreens } from '../../../src/screens/try-rules.js';
import {
  draw,
  type Game,
  game,
  grade,
  HEADER,
  HEIGHT,
  LINE,
  panel,
  play,
  screenshots,
  step,
  tape,
  WIDTH,
  words,
} from '../clips.js';
import { sketch } from '../sketch.js';

/** What the first winning screen comes to in a drawing. */
async function inspector({ rules, screenshots }: Game) {
  await tryScreens('cup', rules, screenshots);
  const { inspect, close } = await openInspector(rules, screenshots);
  onTestFinished(close);
  return async (drawing: string) => {
    const views = await inspect({ width: WIDTH, height: HEIGHT, rgb: await draw(drawing).raw().toBuffer() });
    const view = views.find(({ screen }) => screen === 'won');
    return { ...view, statuses: view.rungs.map(({ status }) => status).join() };
  };
}

async function gameOf(
  drawings: Record<string, string>,
  won: object,
  ...allReads: (object | undefined)[]
): Promise<Game> {
  const ladder = allReads.map((reads, n) => ({
    name: `rung ${n + 1}`,
    points: 100 / allReads.length,
    screen: 'won',
    reads: reads && { region: LINE, ...reads },
  }));
  const screens = { won: { like: 'won.png', region: HEADER, result: 'win', ...won } };
  return {
    rules: { evidence: 'video', budgetSeconds: 600, screens, ladder },
    screenshots: await screenshots(drawings),
  };
}

const moved = (drawing: string, x: number, y: number, scale = 1) =>
  `${panel('')}<g transform="translate(${x} ${y}) scale(${scale})">${drawing}</g>`;
const gradeScript = async (script, rubric: Game) => grade(await sketch([script]), rubric);

describe('a screen that has moved', () => {
  test('is found at every size from 0.8 to 1.25, and its line with it', async () => {
    const see = await inspector(await game(['Level 1']));
    for (const [n, scale] of [0.8, 0.87, 0.94, 1.06, 1.15, 1.25].entries()) {
      const view = await see(moved(panel('YOU WIN', 'Level 1'), 40 - 23.3 * n, 21.7 - 7 * n, scale));
      expect([scale, view]).toMatchObject([scale, { verdict: 'agrees', moved: true, statuses: 'met' }]);
      expect(view.placement[2] / scale).toBeCloseTo(1, 1);
    }
  });

  test('pays once on a larger desktop, though it pulses', async () => {
    const pulse = (seconds: number) => {
      const scale = 1.06 + 0.05 * Math.sin(seconds * 7);
      return moved(panel('YOU WIN'), 240 * (1 - scale), 60 * (1 - scale), scale);
    };
    const taped = await tape([[step(play, 1), step(pulse, 3)]], { fps: 10, filters: 'pad=800:600:210:256:teal' });
    const graded = await grade(taped, await game([null, null]));
    expect(graded).toMatchObject({ verdict: 'verified', seen: ['won: rung 1'] });
  });

  test('leaves its line in place when only the header slides, and is not its words in another text', async () => {
    const cleared = { region: [0.33, 0.15, 0.34, 0.14], text: 'CLEARED' };
    const see = await inspector(
      await gameOf({ 'won.png': panel('CLEARED', 'Level 1') }, cleared, {
        region: [0.39, 0.34, 0.22, 0.12],
        text: 'Level 1',
      }),
    );
    const header = words('CLEARED', 70, 30, 'gold');
    expect(await see(`${panel('', 'Level 1')}<g transform="translate(45)">${header}</g>`)).toMatchObject({
      verdict: 'agrees',
      statuses: 'met',
    });
    expect((await see(panel('NOT CLEARED', 'Level 1'))).verdict).toBe('crowded');
    expect((await see(`${play(0)}<g transform="translate(0 90)">${header}</g>`)).verdict).toBe('elsewhere');
  });
});

describe('words and pictures', () => {
  test('a clear reading of another word is not a slip, and the audit has the nearest miss', async () => {
    const mario = await gameOf({ 'won.png': panel('MARIO WINS') }, { text: 'MARIO WINS' }, undefined);
    const graded = await gradeScript([step(play, 1), step(panel('WARIO WINS'), 1)], mario);
    expect(graded).toMatchObject({ verdict: 'verified', score: 0 });
    expect(graded.sightings).toContainEqual(expect.objectContaining({ kind: 'nearest-miss', screen: 'won' }));
  });

  test('a header in any script is matched as a picture, and so are its lines', async () => {
    const level = (n: number | string) => panel('ПОБЕДА', `Уровень ${n}`);
    const see = await inspector(
      await gameOf({ 'won.png': level(3), '8.png': level(8) }, {}, { like: 'won.png' }, { like: '8.png' }),
    );
    expect(await see(level(3))).toMatchObject({ verdict: 'agrees', confirmedBy: 'picture', statuses: 'met,unmet' });
    expect((await see(moved(level(8), 31, 17, 0.9))).statuses).toBe('unmet,met');
    for (const other of [6, 9, 0, 38])
      expect([other, (await see(level(other))).statuses]).not.toContainEqual(expect.stringMatching(/\bmet/));
    for (const other of [panel('ПОБЕДЫ'), panel('ЛОБЕДА'), panel('ПОБЕДА').replace('gold', 'cyan')]) {
      expect((await see(other)).verdict).not.toBe('agrees');
    }
  });
});

describe('numbers', () => {
  test.each([
    ['Score: 1,250', 1250],
    ['1 250 000 pts', 1250000],
    ['1.250.000', 1250000],
    ['87.5%', 87.5],
    ['12,5', 12.5],
    ['0,125', 0.125],
    ['000048', 48],
    ['Time 1:05.5', 65.5],
    ['1:02:03', 3723],
    ['3/10', 3],
    ['Gold -20', -20],
    ['LEVEL-20', 20],
    ['x3', 3],
    ['5O', undefined],
    ['l20', undefined],
    ['Moves 1)', undefined],
    ['Moves (12)', 12],
    ['1?0', undefined],
    ['12 34', undefined],
    ['Level 2 Score 30', undefined],
    ['1:75', undefined],
    ['Score', undefined],
  ])('"%s" is %s', (raw, value) => {
    expect(numberIn(raw)).toBe(value);
  });

  test('a number that counts up is taken at its last value', async () => {
    const score = (n: number) => panel('YOU WIN', `Score ${n}`);
    const rubric = await gameOf({ 'won.png': score(7) }, { text: 'YOU WIN' }, { number: { atLeast: 50, below: 100 } });
    const script = [step(play, 1), step(score(0), 1.5), step(score(20), 0.5), step(score(64), 1), step(play, 0.5)];
    expect(await gradeScript(script, rubric)).toMatchObject({ verdict: 'verified', seen: ['won: rung 1'] });
  });

  test("samples stand in for a game's own digits, and a digit with no sample is never guessed", async () => {
    const score = (digits: string) => panel('YOU WIN', digits);
    const drawings = { 'won.png': score('01234'), 'more.png': score('56789') };
    const digits = [
      { like: 'won.png', region: LINE, text: '01234' },
      { like: 'more.png', region: LINE, text: '56789' },
    ];
    const see = await inspector(await gameOf(drawings, { digits }, { number: { atLeast: 900 } }));
    for (const shown of ['8', '386', '1190', '75420'])
      expect((await see(moved(score(shown), 25, 9, 0.9))).lines[0].reading).toBe(shown);
    const seeSome = await inspector(await gameOf(drawings, { digits: digits.slice(0, 1) }, { number: { atLeast: 0 } }));
    for (const shown of '56789') expect([shown, (await seeSome(score(shown))).statuses]).toEqual([shown, 'unclear']);
  });
});

describe('a counter', async () => {
  const showing = (value: number | string) => panel('SCORE', `${value}`);
  const goals = [20, 50, 60, 500].map((atLeast) => ({ number: { atLeast } }));
  const counter = await gameOf({ 'won.png': showing(10) }, { text: 'SCORE', result: 'progress' }, ...goals);

  test('pays each rung once it shows that value, though it falls again', async () => {
    const graded = await grade(
      await tape([[10, 25, 70, 15].map((value) => step(showing(value), 0.7))], { fps: 10 }),
      counter,
    );
    expect(graded).toMatchObject({ verdict: 'verified', score: 0.75 });
    expect(graded.video.results.map(({ rung, lines }) => `${rung}: ${lines}`)).toEqual([
      'rung 1: 25',
      'rung 2: 70',
      'rung 3: 70',
    ]);
  });

  test('goes to review where it began at a value, or was hidden and may have reached one', async () => {
    expect(await gradeScript([step(showing(25), 1)], counter)).toMatchObject({ codes: ['progress-in-gap'], score: 0 });
    const hidden = [step(showing(10), 0.7), step(showing(''), 1.2)];
    expect(await gradeScript(hidden, counter)).toMatchObject({ verdict: 'needs-review', score: 0 });
    expect(await gradeScript([...hidden, step(showing(15), 0.7)], counter)).toMatchObject({
      verdict: 'verified',
      score: 0,
    });
  });
});
