import { afterAll, describe, expect, test } from 'vitest';
import { openInspector } from '../../../src/screens/inspect.js';
import { draw, type Game, game, grade, HEADER, HEIGHT, LINE, panel, play, screenshots, step, WIDTH } from '../clips.js';
import { sketch } from '../sketch.js';

async function gameOf(header: string, line = '', reads?: object, region = HEADER): Promise<Game> {
  const screens = { won: { like: 'won.png', region, text: header, result: 'win' } };
  const ladder = [{ name: 'only', points: 100, screen: 'won', reads: reads && { region: LINE, ...reads } }];
  const rules = { evidence: 'video', budgetSeconds: 600, screens, ladder };
  return { rules, screenshots: await screenshots({ 'won.png': panel(header, line) }) };
}

/** Says what a drawing would come to: `paid`, `review` or `nothing`. */
async function judge({ rules, screenshots }: Game) {
  const { inspect, close } = await openInspector(rules, screenshots);
  afterAll(close);
  return async (drawing: string) => {
    const [{ verdict, rungs }] = await inspect({
      width: WIDTH,
      height: HEIGHT,
      rgb: await draw(drawing).raw().toBuffer(),
    });
    if (verdict !== 'agrees') return verdict === 'differs' ? 'nothing' : 'review';
    return { met: 'paid', unclear: 'review', unmet: 'nothing' }[rungs[0].status];
  };
}

const box = (x: number, y: number, width: number, height: number, fill = '#ccc') =>
  `<rect x="${x}" y="${y}" width="${width}" height="${height}" fill="${fill}"/>`;
const tooltip = (x: number, y: number) =>
  `${box(x, y, 130, 34, '#ffd')}<text x="${x + 6}" y="${y + 22}" font-family="DejaVu Sans" font-size="14">Click to go on</text>`;
const pointer = (x: number, y: number, scale = 1.5) =>
  `<path transform="translate(${x} ${y}) scale(${scale})" d="M0 0v17l4-4 3 6 3-1-3-6h5z" fill="white" stroke="black"/>`;
const moved = (drawing: string, x: number, y: number) =>
  `${box(0, 0, WIDTH, HEIGHT, 'teal')}<g transform="translate(${x} ${y})">${drawing}</g>`;

describe('a header', async () => {
  // Its letters run from 131 to 349 across, and from 48 to 70 down.
  const see = await judge(await gameOf('MARIO WINS'));
  const [won, lost] = [panel('MARIO WINS'), panel('WARIO WINS')];

  test.each([
    ['has only its margin off the top', 'paid', moved(won, 0, -42)],
    ['has room to spare at the right', 'paid', moved(won, 105, 0)],
    ['has a window over the rest of its screen', 'paid', won + box(0, 130, 480, 140)],
    ['has a pointer beside it', 'paid', won + pointer(365, 50)],
    ['has its last letter off the right', 'review', moved(won, 150, 10)],
    ['is half off the right', 'review', moved(won, 235, 10)],
    ['is half off the left', 'review', moved(won, -235, 10)],
    ['is a third off the top', 'review', moved(won, 20, -55)],
    ['is a third off the bottom', 'review', moved(won, 20, 207)],
    ['is half under a window', 'review', won + box(240, 0, 240, 270)],
    ['is two thirds under a window', 'review', won + box(0, 0, 275, 270)],
    ['has its lower half under a window', 'review', won + box(0, 61, 480, 200)],
    ['is half under a window of its own colour', 'review', won + box(250, 20, 140, 200, '#246')],
    ['has a tooltip over its end', 'review', won + tooltip(255, 42)],
    ['has moved, and has a tooltip over its start', 'review', moved(won + tooltip(100, 42), 33, 50)],
    ['has moved, and is half under a window', 'review', moved(won + box(245, 0, 240, 150), -40, 30)],
    ["is a loss's, with the one other letter off the frame", 'review', moved(lost, -160, 0)],
    ["is a loss's, with the one other letter covered", 'review', lost + box(100, 30, 62, 60)],
    ['is another word beside the same one', 'nothing', panel('LUIGI WINS')],
    ['is other words, half off the frame', 'nothing', moved(panel('GAME OVER'), 235, 10)],
    ['is other words, half under a window', 'nothing', panel('GAME OVER') + box(240, 0, 240, 270)],
  ])('that %s: %s', async (_, outcome, drawing) => {
    expect(await see(drawing)).toBe(outcome);
  });

  test('under a pointer is never lost', async () => {
    for (const x of [135, 190, 250, 320]) expect([x, await see(won + pointer(x, 46))]).not.toEqual([x, 'nothing']);
  });
});

describe('a small header on a light ground', async () => {
  const status = (text: string) =>
    `${box(0, 0, WIDTH, HEIGHT, '#e6e6e6')}<text x="190" y="62" font-family="DejaVu Sans" font-size="16">${text}</text>`;
  const { rules } = await gameOf('COMPLETE', '', undefined, [0.385, 0.17, 0.2, 0.08]);
  const see = await judge({ rules, screenshots: await screenshots({ 'won.png': status('COMPLETE') }) });

  test.each([214, 228, 238])('is not made another word by a white pointer at %i', async (x) => {
    expect(await see(status('COMPLETE') + pointer(x, 49, 1))).not.toBe('nothing');
  });
});

describe('a loss that has the words of a win in it', async () => {
  const see = await judge(await gameOf('CLEARED', '', undefined, [0.33, 0.15, 0.34, 0.14]));
  const lost = panel('NOT CLEARED');

  test.each([
    ['off the frame', moved(lost, -198, 0)],
    ['under a window', lost + box(0, 0, 200, 270)],
  ])('is not paid with its "NOT" %s', async (_, drawing) => {
    expect(await see(drawing)).toBe('review');
  });
});

describe('a line', async () => {
  const level = await judge(
    await gameOf('WON', 'Difficulty level 1', { text: 'Difficulty level 1' }, [0.4, 0.15, 0.2, 0.14]),
  );
  const moves = await judge(
    await gameOf('WON', 'Moves taken: 125', { number: { atMost: 20 } }, [0.4, 0.15, 0.2, 0.14]),
  );
  const [first, twelfth] = [panel('WON', 'Difficulty level 1'), panel('WON', 'Difficulty level 12')];
  const slow = panel('WON', 'Moves taken: 125');

  test.each([
    ['has only its margin off the frame', 'paid', level, moved(first, 126, 0)],
    ['is another, with only its margin off the frame', 'nothing', level, moved(twelfth, -124, 0)],
    ['has its last digit off the frame', 'review', level, moved(twelfth, 155, 0)],
    ['has its last digit under a window', 'review', level, twelfth + box(325, 85, 155, 100)],
    ['has its last digit under a pointer', 'review', level, twelfth + pointer(326, 94)],
    ['is all off the frame', 'review', level, moved(first, 0, 180)],
    ['is all under a window', 'review', level, first + box(0, 88, 480, 180)],
    ['is under a tooltip', 'review', level, first + tooltip(170, 90)],
    ['has a number that is in view', 'nothing', moves, moved(slow, 40, 10)],
    ['has the end of its number off the frame', 'review', moves, moved(slow, 157, 0)],
    ['has the end of its number under a window', 'review', moves, slow + box(323, 85, 157, 100)],
  ])('that %s: %s', async (_, outcome, see, drawing) => {
    expect(await see(drawing)).toBe(outcome);
  });
});

test('a recording of a win that is half off the frame goes to review, and says why', async () => {
  const script = [step(play, 1), step(moved(panel('YOU WIN'), 235, 10), 1)];
  const graded = await grade(await sketch([script]), await game([null]));
  expect(graded).toMatchObject({ verdict: 'needs-review', score: 0, codes: ['win-unconfirmed'] });
  expect(graded.problems[0].message).toContain('partly covered or outside the frame');
});

test('a hidden win is paid once the cover is taken away', async () => {
  const script = [step(play, 1), step(panel('YOU WIN') + tooltip(235, 42), 1), step(panel('YOU WIN'), 1)];
  const graded = await grade(await sketch([script]), await game([null, null]));
  expect(graded).toMatchObject({ verdict: 'verified', seen: ['won: rung 1'] });
});

describe('a number that counts up', () => {
  const time = (value: number) => panel('WON', `Time taken: ${value}`);
  const covered = time(64) + box(200, 88, 280, 100);
  const racing = (seconds: number) => time(30 + Math.round(seconds * 10));

  test.each([
    ['under a cover, to a limit', 'needs-review', 0, { atMost: 20 }, [step(covered, 1.5)]],
    ['under a late cover, to a goal', 'needs-review', 0, { atLeast: 50 }, [step(covered, 0.6)]],
    ['under a cover, past a goal that it had met', 'verified', 1, { atLeast: 10 }, [step(covered, 0.6)]],
    ['until its screen goes', 'needs-review', 0, { atMost: 20 }, [step(racing, 0.6)]],
    ['in steps, until its screen goes', 'needs-review', 0, { atMost: 20 }, [step(time(13), 0.5), step(time(14), 0.5)]],
    ['no further, as the cover is lifted', 'verified', 1, { atMost: 20 }, [step(covered, 1.5), step(time(12), 1)]],
  ])('%s: %s', async (_, verdict, score, number, rest) => {
    const rubric = await gameOf('WON', 'Time taken: 12', { number }, [0.4, 0.15, 0.2, 0.14]);
    const script = [step(play, 1), step(time(12), 1), ...rest];
    expect(await grade(await sketch([script]), rubric)).toMatchObject({ verdict, score });
  });

  test('while its header is covered: needs-review', async () => {
    const rubric = await gameOf('YOU WIN', '12', { number: { atMost: 20 } });
    const script = [
      step(play, 0.5),
      step(panel('YOU WIN', '12'), 1),
      step(panel('YOU WIN', '64') + tooltip(235, 42), 1),
    ];
    expect(await grade(await sketch([script]), rubric)).toMatchObject({ verdict: 'needs-review', score: 0 });
  });

  test.each([
    [1, 'needs-review', 0],
    [2.5, 'verified', 1],
  ])('from a 0 that is shown for %d s: %s', async (seconds, verdict, score) => {
    const rubric = await gameOf('WON', 'Time taken: 12', { number: { atMost: 20 } }, [0.4, 0.15, 0.2, 0.14]);
    const script = [step(play, 1), step(time(0), seconds), step(play, 0.5)];
    expect(await grade(await sketch([script]), rubric)).toMatchObject({ verdict, score });
  });
});
